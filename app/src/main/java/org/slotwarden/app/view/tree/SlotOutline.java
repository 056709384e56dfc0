package org.slotwarden.app.view.tree;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.table.Branch;
import org.slotwarden.app.view.table.Opened;
import org.slotwarden.protocol.model.ProcessReport;
import org.slotwarden.protocol.model.RunSummary;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.model.SubCgroupReport;

/** What is under a slot: a pilot's sub-cgroups, and the processes in each. */
record SlotOutline(NodeState node, RunSummary run, String key, Opened opened, Comparator<Branch<Row>> order) {
    List<Branch<Row>> children() {
        SlotReport report = node.slotDetail(run.runId()).orElse(null);
        List<Branch<Row>> rows = report == null ? List.of() : in(report, "");
        if (!rows.isEmpty()) return rows;
        String why = report != null ? "No process seen" : node.connected() ? "Reading…" : "Unknown";
        return List.of(Branch.leaf(key + "\nnote", Row.note(List.of(node.name()), run, why)));
    }

    private List<Branch<Row>> in(SlotReport report, String path) {
        List<SubCgroupReport> cgroups = requireNonNullElse(report.subCgroups(), List.of());
        List<Branch<Row>> rows = new ArrayList<>();
        for (ProcessReport process : report.processes())
            if (holder(cgroups, process.cgroup() + "/").equals(path))
                rows.add(Branch.leaf(key + "\n" + process.pid(), Rows.process(node, run, process)));
        for (SubCgroupReport cgroup : cgroups) {
            if (cgroup.path().isEmpty() || !holder(cgroups, cgroup.path()).equals(path)) continue;
            String own = key + "\n/" + cgroup.path();
            rows.add(Branch.of(
                    own, Rows.subCgroup(node, run, cgroup), opened.is(own, false), () -> in(report, cgroup.path())));
        }
        rows.sort(order);
        return rows;
    }

    /** The deepest listed cgroup above a path. The list is bounded, so it may lack some. */
    private static String holder(List<SubCgroupReport> cgroups, String path) {
        return cgroups.stream()
                .map(SubCgroupReport::path)
                .filter(above -> path.startsWith(above + "/"))
                .max(Comparator.comparingInt(String::length))
                .orElse("");
    }
}
