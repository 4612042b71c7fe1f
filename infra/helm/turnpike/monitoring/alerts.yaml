# Prometheus rules. They keep the label `namespace`, so that two installs in one cluster alert apart.
groups:
  - name: turnpike
    rules:
      # A service without replicas has no metrics, so no other rule would fire for it. This one forgets it after 6 hours.
      - alert: TurnpikeServiceDown
        expr: >-
          count by (namespace, job) (last_over_time(turnpike_nats_up[6h]))
          unless count by (namespace, job) (turnpike_nats_up)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica of {{ $labels.job }} answers.
      - alert: TurnpikeCannotReachNats
        expr: turnpike_nats_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A replica has lost NATS, so it accepts and runs nothing.
      - alert: TurnpikeNatsDoesNotSync
        expr: min by (namespace) (turnpike_nats_syncs) == 0
        labels: { severity: critical }
        annotations:
          summary: A power cut can lose accepted messages. Set sync_interval to always, and restart the services.
      - alert: TurnpikeStorageFull
        expr: sum by (namespace) (rate(turnpike_request_seconds_count{code="storage_full"}[5m])) > 0
        labels: { severity: critical }
        annotations:
          summary: NATS has no room, and new messages are refused.
      - alert: TurnpikeQueueWaiting
        expr: max by (namespace, queue) (turnpike_queue_items{state="waiting"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Work waits in {{ $labels.queue }}. Its service is down, or needs more replicas.
      - alert: TurnpikeTurnsFailing
        expr: >-
          sum by (namespace) (rate(turnpike_turns_total{status="failed"}[5m]))
          / sum by (namespace) (rate(turnpike_turns_total[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: More than 5% of turns fail.
      - alert: TurnpikeShedding
        expr: sum by (namespace) (rate(turnpike_request_seconds_count{code="overloaded"}[5m])) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Messages are refused because too many are waiting.
      - alert: TurnpikeInternalErrors
        expr: sum by (namespace) (rate(turnpike_request_seconds_count{code="internal"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Requests fail unexpectedly. The log of ingress has the causes.
      - alert: TurnpikeModelFailing
        expr: >-
          sum by (namespace, model) (rate(turnpike_model_attempt_seconds_count{outcome!~"ok|aborted"}[5m]))
          / sum by (namespace, model) (rate(turnpike_model_attempt_seconds_count[5m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than a quarter of the calls to {{ $labels.model }} fail.
      - alert: TurnpikeDeciderDown
        expr: sum by (namespace, plan) (rate(turnpike_decider_fallbacks_total[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The decider of plan {{ $labels.plan }} fails, and the local one stands in.
      - alert: TurnpikeProjectionsBehind
        expr: max by (namespace) (turnpike_projection_lag_commits) > 1000
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Session lists and reports are stale. Turns are not affected. Check Postgres.
      - alert: TurnpikeChannelDeaf
        expr: turnpike_channel_deaf == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A chat account receives nothing. The log of ingress has the cause.
      - alert: TurnpikeConfigRefused
        expr: min by (namespace) (turnpike_config_in_force) == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The config file is not valid. Replicas run the one before, and a new replica will not start.
      - alert: TurnpikeTenantBudget
        expr: sum by (namespace, state) (increase(turnpike_budget_alerts_total{scope="tenant"}[1h])) > 0
        labels: { severity: warning }
        annotations:
          summary: A tenant's budget has reached the state {{ $labels.state }}. `turnpike budget --all-tenants` shows which.
