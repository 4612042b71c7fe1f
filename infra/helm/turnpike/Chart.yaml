apiVersion: v2
name: turnpike
description: Runs a team's AI agents as a durable service.
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
