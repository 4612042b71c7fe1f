# Every option at once, with outside servers. `npm run test:chart` upgrades to it.
image: { repository: registry.example/turnpike, tag: "0.2.0", pullSecrets: [registry] }
config:
  keys:
    billing: { secret: "${BILLING_KEY}", role: admin }
  signIn:
    url: https://turnpike.example
    issuer: https://login.example
    clientId: turnpike
    clientSecret: "${OIDC_CLIENT_SECRET}"
    groups: [{ group: developers }]
  providers:
    acme: { baseUrl: "${ACME_URL}", apiKey: "${ACME_KEY}", models: { large: { contextWindow: 2000000 } } }
  deciders:
    judge: { protocol: custom, url: "https://judge.example", apiKey: "${JUDGE_KEY}" }
  mcpServers:
    crm: { command: node, args: [crm.js, "--token=${CRM_TOKEN}"] }
  channels:
    telegram: { token: "${TELEGRAM_TOKEN}" }
  agents:
    support: { model: acme/large, prompt: "Say {{ this }} and $${THAT}.\nThen stop.", persona: [voice.md] }
files:
  voice.md: |
    Be brief.
env: { ACME_URL: "https://acme.example/v1", OTEL_TRACES_SAMPLER_ARG: 0.1 }
secrets:
  BILLING_KEY: { name: keys, key: billing }
  OIDC_CLIENT_SECRET: { name: oidc }
  ACME_KEY: { name: acme }
  OPENAI_API_KEY: { name: openai }
  JUDGE_KEY: { name: judge }
  CRM_TOKEN: { name: crm }
  TELEGRAM_TOKEN: { name: telegram }
defaults:
  nodeSelector: { pool: agents }
  tolerations: [{ key: agents, operator: Exists }]
  podAnnotations: { team: agents }
  volumes: [{ name: nats, secret: { secretName: nats-certificates } }]
  volumeMounts: [{ name: nats, mountPath: /etc/nats }]
services:
  ingress:
    replicas: 3
    autoscaling: { mode: cpu }
    volumeMounts: [{ name: nats, mountPath: /etc/nats }, { name: cluster, mountPath: /etc/cluster, readOnly: true }]
    volumes:
      - { name: nats, secret: { secretName: nats-certificates } }
      - name: cluster
        projected:
          sources: [{ serviceAccountToken: { path: token } }, { configMap: { name: kube-root-ca.crt } }]
  turn-runner: { autoscaling: { mode: queue } }
service: { type: LoadBalancer, annotations: { team: agents } }
tls: { secretName: turnpike-tls }
workspaces: { enabled: true, storageClass: shared }
nats:
  {
    bundled: false,
    urlSecret: nats,
    monitors: ["a.nats:8222", "b.nats:8222", "c.nats:8222"],
    headlessMonitor: "nats:8222",
  }
postgres: { bundled: false, urlSecret: postgres }
networkPolicy:
  callers: [{ podSelector: { matchLabels: { calls: turnpike } } }]
  egress: [{ ports: [{ port: 443 }, { port: 4222 }, { port: 5432 }, { port: 8222 }] }]
monitoring: { prometheusOperator: true, dashboard: true, labels: { release: prometheus } }
