package org.slotwarden.core.condor.detect;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.containment.Escaped;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.sample.JobProcesses;
import org.slotwarden.core.view.NodeView;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;

/** Detects a node that runs jobs, none of which has a slot cgroup. */
public final class NoCgroups {
    private record Cause(
            String text, String remedy, @Nullable Fix fix) {}

    private NoCgroups() {}

    public static List<Finding> detect(NodeView view) {
        if (!Escaped.noneContained(view)) return List.of();
        int jobs = view.survey().jobs().size();
        Cause cause = cause(view);
        Evidence evidence = new Evidence().with("jobs", jobs);
        setup(view).forEach(evidence::with);
        return List.of(FindingKind.CONTAINMENT_NONE
                .of(
                        (jobs == 1 ? "1 job runs" : jobs + " jobs run")
                                + " here without a slot cgroup, so no kernel limit applies and memory figures are approximate. "
                                + cause.text(),
                        cause.remedy(),
                        evidence.build())
                .withFix(cause.fix()));
    }

    /** The settings that decide whether jobs get cgroups. The console compares them with a healthy node's. */
    public static Map<String, String> setup(NodeView view) {
        Map<String, String> setup = new LinkedHashMap<>();
        if (view.version() != null) setup.put("HTCondor", view.version().toString());
        setup.put(
                "cgroups",
                view.facts().cgroupVersion() == null
                        ? "no memory controller"
                        : "v" + view.cgroupVersion() + (view.survey().cgroupsReadOnly() ? ", read-only" : ""));
        if (view.config().known()) setup.put("BASE_CGROUP", view.config().text(Knob.BASE_CGROUP));
        String delegate = view.config().text(CondorConfig.DELEGATE);
        if (!delegate.isEmpty()) setup.put("Delegate", delegate);
        return setup;
    }

    private static Cause cause(NodeView view) {
        CondorVersion version = view.version();
        if (view.facts().cgroupVersion() == null)
            return new Cause(
                    "No memory controller is mounted; a healthy node has one under /sys/fs/cgroup.",
                    "Boot without cgroup_disable=memory.",
                    null);
        if (view.config().known() && view.config().text(Knob.BASE_CGROUP).isEmpty())
            return new Cause(
                    "BASE_CGROUP is empty; on a healthy node it is \"htcondor\".",
                    "Set BASE_CGROUP. Jobs that start afterwards get cgroups.",
                    Knob.BASE_CGROUP.fix("Set BASE_CGROUP", "htcondor"));
        if (version != null && !version.makesCgroups(view.cgroupVersion()))
            return new Cause(
                    "HTCondor " + version + " cannot use cgroup v2; a healthy node has 10.2 or later.",
                    "Upgrade HTCondor, or boot with cgroup v1.",
                    null);
        if (view.survey().cgroupsReadOnly())
            return new Cause(
                    "The memory controller is mounted read-only; on a healthy node it is writable.",
                    "Mount it read-write. In a container, give it a cgroup of its own.",
                    null);
        boolean undelegated = view.config().text(CondorConfig.DELEGATE).equals("no");
        String delegate = "Give condor.service Delegate=yes, and restart it when the node is idle.";
        Optional<String> complaint = view.survey().jobs().stream()
                .map(JobProcesses::complaint)
                .filter(Objects::nonNull)
                .findFirst();
        if (complaint.isPresent())
            return new Cause(
                    "A starter logged: " + complaint.get() + ".",
                    undelegated ? delegate : "Run HTCondor as root, and see that it can write there.",
                    null);
        if (undelegated)
            return new Cause(
                    "The likely cause: condor.service has Delegate=no, so systemd may take its cgroups away; a healthy node has yes.",
                    delegate,
                    null);
        return new Cause(
                "The configuration, the mounts and the StarterLog show no cause now.",
                "If one was just mended, new jobs will get cgroups. Otherwise compare the evidence with a healthy node's.",
                null);
    }
}
