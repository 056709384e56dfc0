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
        # A job that overruns its own limit is its owner's trouble, and a server that hangs many nodes has one alert below.
        expr: |
          (slotwarden_findings{severity="warning", kind!~"job\\..*|oom\\.(job-limit|nested)"} > 0 or slotwarden_findings{kind="job.not-judged"} > 0)
          unless (
            slotwarden_findings{kind="stuck.filesystem"}
            and on (job, instance) (slotwarden_stuck_on_server and on (server) count by (server) (slotwarden_stuck_on_server) >= 3)
          )
        for: 10m
        annotations:
          summary: "{{ $labels.instance }} has {{ $labels.kind }}. See slotwarden-agent incidents."

      - alert: SlotwardenManyHolds
        expr: increase(slotwarden_actions_total{kind="action.hold"}[1h]) > 20
        labels:
          severity: warning
        annotations:
          summary: The agent on {{ $labels.instance }} held more than 20 jobs in an hour. Check its policy, and their owners.

      - alert: SlotwardenFileServerHangs
        expr: count by (server) (slotwarden_stuck_on_server) >= 3
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} nodes have tasks that wait for the file server {{ $labels.server }}."

      - alert: SlotwardenCoresStarved
        # Only while jobs leave much of their requests unused, since otherwise the pool simply needs more memory.
        expr: |
          sum(slotwarden_cores{state="starved"}) / sum(slotwarden_cores) > 0.2
          and sum(slotwarden_jobs_unused_bytes) / sum(slotwarden_jobs_provisioned_bytes) > 0.4
        for: 6h
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of the pool's cores stand idle for lack of memory that jobs have requested and do not use. See slotwarden report."
