rule_files:
  - /usr/share/slotwarden/alerts.yml
evaluation_interval: 1m
tests:
  - name: a file that grows old or goes is a silent agent, but a node that is down is not
    input_series:
      - {series: 'slotwarden_sample_timestamp_seconds{job="node",instance="well"}', values: 0+60x30}
      - {series: 'slotwarden_sample_timestamp_seconds{job="node",instance="old"}', values: 0+60x10 600x20}
      - {series: 'slotwarden_sample_timestamp_seconds{job="node",instance="gone"}', values: 0+60x10 stale}
      - {series: 'slotwarden_sample_timestamp_seconds{job="node",instance="down"}', values: 0+60x10 stale}
      - {series: 'up{job="node",instance="well"}', values: 1x30}
      - {series: 'up{job="node",instance="old"}', values: 1x30}
      - {series: 'up{job="node",instance="gone"}', values: 1x30}
      - {series: 'up{job="node",instance="down"}', values: 1x10 0x20}
      - {series: 'up{job="node",instance="never"}', values: 1x30}
    alert_rule_test:
      - {eval_time: 11m, alertname: SlotwardenAgentSilent, exp_alerts: []}
      - eval_time: 20m
        alertname: SlotwardenAgentSilent
        exp_alerts:
          - exp_labels: {severity: critical, job: node, instance: old}
            exp_annotations: {summary: The agent on old is silent. See systemctl status slotwarden-agent.}
          - exp_labels: {severity: critical, job: node, instance: gone}
            exp_annotations: {summary: The agent on gone is silent. See systemctl status slotwarden-agent.}

  - name: a stalled loop
    input_series:
      - {series: 'slotwarden_loop_healthy{instance="a"}', values: 1 0 1 1 0x5}
    alert_rule_test:
      - {eval_time: 4m, alertname: SlotwardenLoopStalled, exp_alerts: []}
      - eval_time: 7m
        alertname: SlotwardenLoopStalled
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations: {summary: "The agent on a runs, but its enforcement loop gets no samples."}

  - name: critical findings alert at once, warnings after ten minutes, and an owner's overrun never
    input_series:
      - {series: 'slotwarden_findings{instance="a",kind="oom.node",severity="critical"}', values: 1x15}
      - {series: 'slotwarden_findings{instance="a",kind="stuck.filesystem",severity="warning"}', values: 2x15}
      - {series: 'slotwarden_findings{instance="a",kind="job.over-limit",severity="warning"}', values: 1x15}
      - {series: 'slotwarden_findings{instance="a",kind="oom.job-limit",severity="warning"}', values: 1x15}
      - {series: 'slotwarden_findings{instance="a",kind="node.closed",severity="advice"}', values: 1x15}
    alert_rule_test:
      - eval_time: 1m
        alertname: SlotwardenCritical
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, kind: oom.node}
            exp_annotations: {summary: a has oom.node. See slotwarden-agent incidents.}
      - {eval_time: 9m, alertname: SlotwardenWarning, exp_alerts: []}
      - eval_time: 12m
        alertname: SlotwardenWarning
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, kind: stuck.filesystem}
            exp_annotations: {summary: a has stuck.filesystem. See slotwarden-agent incidents.}

  - name: many holds count across a restart
    input_series:
      - {series: 'slotwarden_actions_total{instance="few",kind="action.hold"}', values: 500x30 505x30}
      - {series: 'slotwarden_actions_total{instance="many",kind="action.hold"}', values: 0x20 15x20 0 15x20}
    alert_rule_test:
      - eval_time: 60m
        alertname: SlotwardenManyHolds
        exp_alerts:
          - exp_labels: {severity: warning, instance: many, kind: action.hold}
            exp_annotations: {summary: "The agent on many held more than 20 jobs in an hour. Check its policy, and their owners."}
