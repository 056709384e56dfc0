# Prometheus alert rules for the metrics that slotwarden-agent gives to node_exporter.
groups:
  - name: slotwarden
    rules:
      - alert: SlotwardenAgentSilent
        # The file outlives the agent. If it goes too, the node is known by having had one in the last day.
        expr: |
          time() - slotwarden_sample_timestamp_seconds > 180
          or
          (max_over_time(slotwarden_sample_timestamp_seconds[1d]) unless slotwarden_sample_timestamp_seconds)
          and on (job, instance) up == 1
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The agent on {{ $labels.instance }} is silent. See systemctl status slotwarden-agent.

      - alert: SlotwardenLoopStalled
        expr: slotwarden_loop_healthy == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: The agent on {{ $labels.instance }} runs, but its enforcement loop gets no samples.

      - alert: SlotwardenCritical
        expr: slotwarden_findings{severity="critical"} > 0
        annotations:
          summary: "{{ $labels.instance }} has {{ $labels.kind }}. See slotwarden-agent incidents."

      - alert: SlotwardenWarning
        # A job that overruns its own limit is its owner's trouble.
        expr: slotwarden_findings{severity="warning", kind!~"job\\..*|oom\\.(job-limit|nested)"} > 0
        for: 10m
        annotations:
          summary: "{{ $labels.instance }} has {{ $labels.kind }}. See slotwarden-agent incidents."

      - alert: SlotwardenManyHolds
        expr: increase(slotwarden_actions_total{kind="action.hold"}[1h]) > 20
        labels:
          severity: warning
        annotations:
          summary: The agent on {{ $labels.instance }} held more than 20 jobs in an hour. Check its policy, and their owners.
