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

/** The rows under a slot: a pilot's sub-cgroups, and the processes in each. */
record SlotOutline(NodeState node, RunSummary run, String key, Opened opened, Comparator<Branch<Row>> order) {
    List<Branch<Row>> children() {
        SlotReport report = node.slotDetail(run.runId()).orElse(null);
        List<Branch<Row>> rows = report == null ? List.of() : rowsIn(report, "");
        if (!rows.isEmpty()) return rows;
        String why = report != null ? "No process seen" : node.connected() ? "Reading…" : "Unknown";
        return List.of(Branch.leaf(key + "\nnote", Row.note(List.of(node.name()), run, why)));
    }

    private List<Branch<Row>> rowsIn(SlotReport report, String path) {
        List<SubCgroupReport> cgroups = requireNonNullElse(report.subCgroups(), List.of());
        List<Branch<Row>> rows = new ArrayList<>();
        for (ProcessReport process : report.processes())
            if (enclosingCgroup(cgroups, process.cgroup() + "/").equals(path))
                rows.add(Branch.leaf(key + "\n" + process.pid(), Rows.process(node, run, process)));
        for (SubCgroupReport cgroup : cgroups) {
            if (cgroup.path().isEmpty()
                    || !enclosingCgroup(cgroups, cgroup.path()).equals(path)) continue;
            String own = key + "\n/" + cgroup.path();
            rows.add(Branch.of(
                    own,
                    Rows.subCgroup(node, run, cgroup),
                    opened.is(own, false),
                    () -> rowsIn(report, cgroup.path())));
        }
        rows.sort(order);
        return rows;
    }

    /** The deepest listed cgroup above a path, or empty if none. The list is capped, so the direct parent may be missing. */
    private static String enclosingCgroup(List<SubCgroupReport> cgroups, String path) {
        return cgroups.stream()
                .map(SubCgroupReport::path)
                .filter(above -> path.startsWith(above + "/"))
                .max(Comparator.comparingInt(String::length))
                .orElse("");
    }
}
