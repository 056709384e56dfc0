package org.slotwarden.daemon.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import org.slotwarden.core.condor.DropIn;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.kernel.CgroupMounts;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.sample.NodeSample;
import org.slotwarden.daemon.condor.CondorTools;
import org.slotwarden.daemon.condor.knobs.HoldWarnings;
import org.slotwarden.daemon.node.KernelLog;
import org.slotwarden.daemon.node.LiveFiles;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.model.SiteOutcomes;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** Checks what the agent needs, one line each. It changes nothing. */
final class Doctor {
    private final Places places;
    private final PrintWriter out;
    private int problems;

    Doctor(Places places, PrintWriter out) {
        this.places = places;
        this.out = out;
    }

    private interface Check {
        /** Returns what was found, or throws with what is wrong. */
        String run() throws IOException;
    }

    void run() throws IOException {
        NodeFiles files = new LiveFiles(places.root());
        FileSampleSource source = new FileSampleSource(files, SlotNames.CONDOR);
        CgroupMounts mounts = CgroupMounts.find(files, SlotNames.CONDOR);
        need(
                "memory cgroups",
                "Boot without cgroup_disable=memory, and mount cgroups under /sys/fs/cgroup.",
                () -> require(
                        mounts != null,
                        "no memory controller is mounted",
                        "v" + source.mounts().version() + " at "
                                + source.mounts().memory()));
        if (mounts != null) {
            need(
                    "cgroup rights",
                    "Run the agent as root, with " + mounts.memory() + " mounted read-write.",
                    () -> require(
                            Files.isWritable(
                                    places.root().resolve(mounts.memory().substring(1))),
                            "this user cannot write to cgroups",
                            "writable"));
            need(
                    "freezer",
                    "Mount the freezer controller; on cgroup v2 use Linux 5.2 or later.",
                    () -> require(
                            mounts.version() == 1
                                    ? mounts.freezer() != null
                                    : files.directories(mounts.memory()).stream()
                                            .anyMatch(child -> files.exists(child.path() + "/cgroup.freeze")),
                            "jobs cannot be frozen",
                            "present"));
        }
        NodeSample sample = source.sample(true);
        if (requireNonNullElse(sample.memory().swapTotalBytes(), 0L) > 0) {
            advise(
                    "swap accounting",
                    "Boot with swapaccount=1.",
                    () -> require(
                            sample.slots().stream()
                                    .allMatch(slot -> slot.memory().swapBytes() != null),
                            "the node has swap, but jobs' use of it is unknown",
                            "no slot lacks it"));
        }
        advise(
                "memory pressure",
                "Boot with psi=1. Enforcement works without it.",
                () -> require(sample.memory().pressurePercent() != null, "not reported", "reported"));
        need(
                "kernel log",
                "Run as root, on a node that has /dev/kmsg.",
                () -> new KernelLog(places.root()).lines().size() + " lines");
        condor();
        if (files.exists("/sys/fs/selinux/enforce"))
            need(
                    "SELinux",
                    "restorecon -R /etc/slotwarden /run/slotwarden /var/lib/slotwarden. If they go on: ausearch -m avc -ts today | audit2allow",
                    () -> selinux(files));
        for (String group : List.of(places.watchGroup(), places.adminGroup())) {
            need(
                    "group " + group,
                    "groupadd --system " + group,
                    () -> require(
                            Commands.run(10, "getent", "group", group).status() == 0, "it does not exist", "exists"));
        }
        need("daemon", "systemctl enable --now slotwarden-agent; journalctl -u slotwarden-agent", this::daemon);
        out.println(problems == 0 ? "Nothing to fix." : problems + " to fix.");
    }

    private void condor() {
        CondorTools condor = places.condor();
        need("startd", "Install HTCondor, put its tools on the PATH, and start it: systemctl start condor", () -> {
            if (!condor.config().runs("STARTD")) return "none is configured here";
            StartdAds ads = condor.ads();
            return "HTCondor " + Objects.toString(ads.version(), "of unknown version") + ", "
                    + ads.jobs().size() + " running";
        });
        need("holds", DropIn.REMEDY, () -> {
            if (!condor.config().runs("STARTD")) return "none are needed here";
            String obstacle = new HoldWarnings(condor).obstacle();
            return require(obstacle == null, String.valueOf(obstacle), "no setting of the site's is in their way");
        });
        need("BASE_CGROUP", "Set BASE_CGROUP = htcondor in HTCondor's configuration.", () -> {
            String base = condor.config().text(Knob.BASE_CGROUP);
            return require(!base.isBlank(), "it is empty, so jobs get no cgroups", base);
        });
    }

    private String selinux(NodeFiles files) throws IOException {
        String audit = files.tail(Denials.AUDIT_LOG, NodeFiles.MAX_FILE_BYTES);
        List<String> denials = Denials.in(
                        audit != null ? audit.lines() : new KernelLog(places.root()).lines().stream(),
                        System.currentTimeMillis())
                .lines();
        if (denials.isEmpty()) return "no recent denial names Slotwarden";
        throw new IOException(
                denials.size() + " denied in the last day, the latest: " + denials.get(denials.size() - 1));
    }

    private String daemon() throws IOException {
        NodeReport report = LocalAgent.ask(places, new Request.GetReport(1), NodeReport.class);
        for (Finding finding : report.findings()) {
            if (finding.is(FindingKind.Family.AGENT) && finding.severity() != Severity.ADVICE) {
                need(
                        finding.kind(),
                        requireNonNullElse(finding.remedy(), ""),
                        () -> require(false, finding.summary(), ""));
            }
        }
        siteRules();
        return "running, in Slotwarden mode " + report.mode();
    }

    /** Prints the preview warnings of the policy in force. Only a hold code that strands held jobs fails: others may be intended. */
    private void siteRules() throws IOException {
        PolicyPreview preview = LocalAgent.ask(
                places, new Request.PreviewPolicy(1, Wire.JSON.createObjectNode(), null), PolicyPreview.class);
        if (preview.site() != null) {
            for (SiteOutcomes.Outcome outcome : preview.site().outcomes())
                advise("a job at " + outcome.percent() + "% of its request", "", outcome::today);
            preview.site().notes().forEach(note -> out.println(Printable.of("note  site rules: " + note)));
        }
        for (Finding warning : preview.warnings()) {
            if (warning.is(FindingKind.AGENT_HOLD_ROUTE)) continue;
            boolean fails = warning.is(FindingKind.CONFIG_HOLD_CODE);
            if (fails) problems++;
            report(
                    fails ? "FAIL" : "warn",
                    warning.kind(),
                    requireNonNullElse(warning.remedy(), ""),
                    () -> require(false, warning.summary(), ""));
        }
    }

    private static String require(boolean holds, String otherwise, String found) throws IOException {
        if (!holds) throw new IOException(otherwise);
        return found;
    }

    private void need(String what, String fix, Check check) {
        if (!report("FAIL", what, fix, check)) problems++;
    }

    private void advise(String what, String fix, Check check) {
        report("note", what, fix, check);
    }

    private boolean report(String failed, String what, String fix, Check check) {
        try {
            out.println(Printable.of("ok    " + what + ": " + check.run()));
            return true;
        } catch (IOException e) {
            out.println(Printable.of(failed + "  " + what + ": " + Causes.of(e)));
            if (!fix.isEmpty()) out.println(Printable.of("      fix: " + fix));
            return false;
        }
    }
}
