package org.slotwarden.app.view.tree;

import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.fleet.Runs;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.RunSummary;

/** What the tree's top-level rows group by. */
public enum Grouping {
    NODE("Node"),
    OWNER("Owner"),
    ACCOUNTING_GROUP("Accounting group"),
    SCHEDD("Schedd"),
    /** One flat list of jobs. */
    NONE("Nothing");

    private final String label;

    Grouping(String label) {
        this.label = label;
    }

    String of(NodeState node, RunSummary run) {
        String name = switch (this) {
            case NODE -> node.group();
            case OWNER -> run.owner();
            case ACCOUNTING_GROUP -> Runs.accountingGroup(run);
            case SCHEDD -> Runs.schedd(run.globalJobId());
            case NONE -> "";
        };
        return name != null ? name : run.jobId() == null ? "(unknown)" : "(none)";
    }

    /** Whether a finding on one of a group's nodes belongs to the group. */
    public boolean covers(String group, NodeState node, Finding finding) {
        RunSummary run = finding.runId() == null ? null : node.roster().runs().get(finding.runId());
        return this == NODE
                || (this == OWNER && group.equals(finding.owner()))
                || (run != null && group.equals(of(node, run)));
    }

    @Override
    public String toString() {
        return label;
    }
}
