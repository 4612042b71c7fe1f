# Lets tool-executor run `exec` and external workers. It stays user 1000, without capabilities.
# In .env: COMPOSE_FILE=docker-compose.yml:infra/compose.sandbox.yml
services:
  tool-executor:
    # Docker's profiles forbid bubblewrap's namespaces and mounts, and a masked /proc forbids it one of its own.
    security_opt: ["seccomp=unconfined", "apparmor=unconfined", "systempaths=unconfined"]
