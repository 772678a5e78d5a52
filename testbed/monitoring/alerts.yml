# Prometheus's rules for the agents of one cluster. docs/monitoring.md says how to load them.
# A standby counts some of the same events, so most rules look only at the active agent.
groups:
  - name: whiskrank
    rules:
      - alert: WhiskRankHasNoActiveAgent
        expr: absent(whiskrank_active == 1 and whiskrank_ready == 1)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No agent is placing calls.
          description: OpenWhisk places them by its own rule. Read the agent's log.
      - alert: WhiskRankHasNoController
        expr: whiskrank_controllers == 0 and on (instance) whiskrank_active == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No controller's plugin reports to the agent's Redis.
          description: Run `whiskrank doctor --controller URL`.
      - alert: WhiskRankFallsBack
        expr: >
          rate(whiskrank_unplanned_fallbacks_total[5m])
          > 0.05 * rate(whiskrank_plugin_wait_seconds_count[5m])
          and on (instance) whiskrank_active == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over 5 % of calls fall back, apart from those that the roll-out orders.
          description: The live page has the reasons.
      - alert: WhiskRankGuardTripped
        expr: whiskrank_guard_tripped == 1
        labels: { severity: warning }
        annotations:
          summary: The guard has taken the policy out of service.
          description: If a swap came before this, run `whiskrank swap --back`.
      - alert: WhiskRankSharesItsPrefix
        expr: whiskrank_prefix_shared == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Two clusters, or two controllers with one id, use the same prefix in Redis.
          description: Give each cluster its own WHISKRANK_REDIS_PREFIX.
      - alert: WhiskRankLacksSamples
        expr: whiskrank_unsampled_invokers > 0 and on (instance) whiskrank_active == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Some healthy invokers have no collector that reports.
          description: '`whiskrank doctor` gives their ids.'
      - alert: WhiskRankLacksKafka
        expr: whiskrank_kafka_state{state="unreachable"} == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The agent cannot reach Kafka.
          description: It learns more slowly, and cannot count cold starts or added delay.
      - alert: WhiskRankIsSwitchedOff
        expr: whiskrank_rollout_mode{mode="off"} == 1 and on (instance) whiskrank_active == 1
        for: 1d
        labels: { severity: info }
        annotations:
          summary: The roll-out has been off for a day.
          description: '`whiskrank rollout on` switches it on.'
      - alert: OpenWhiskInvokerIsUnusable
        expr: whiskrank_unusable_invokers > 0 and on (instance) whiskrank_active == 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Some invokers are not up, and have not been drained.
          description: The agent's /status gives their ids.
      - alert: OpenWhiskFailsCalls
        expr: >
          rate(whiskrank_failed_calls_total{fault="platform"}[5m])
          > on (instance) 0.01 * rate(whiskrank_completion_seconds_count[5m])
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Over 1 % of calls are lost, or end in a system error.
          description: The live page's table of actions shows which.
      - alert: OpenWhiskLacksMemory
        expr: >
          rate(whiskrank_cold_starts_by_cause_total{cause="evicted"}[15m])
          > on (instance) 0.05 * rate(whiskrank_completion_seconds_count[15m])
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Over 5 % of calls start cold because their containers were evicted.
          description: Add memory. `whiskrank import` and `evaluate --sweep` show how much would help.
