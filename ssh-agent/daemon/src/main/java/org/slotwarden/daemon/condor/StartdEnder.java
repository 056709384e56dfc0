package org.slotwarden.daemon.condor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.DropIn;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.KnobSetting;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.condor.hold.HoldConfig;
import org.slotwarden.core.condor.hold.SlotCheck;
import org.slotwarden.core.enforce.EndRequest;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.daemon.act.JobEnder;
import org.slotwarden.daemon.files.DirectoryStore;
import org.slotwarden.daemon.files.FileStore;

/** Ends jobs through the startd's policy expressions, in a file that only root can write. */
public final class StartdEnder implements JobEnder {
    private final CondorTools tools;
    private final FileStore holds;
    private List<EndRequest> requested = List.of();
    private boolean reconfigOwed;

    public StartdEnder(CondorTools tools, Path runDirectory) {
        this.tools = tools;
        holds = new DirectoryStore(runDirectory, false, CondorTools.READABLE);
    }

    @Override
    public void install() throws IOException {
        tools.install();
    }

    @Override
    public Map<String, HoldCode> awaitedCodes(Collection<String> globalJobIds) throws IOException {
        return tools.awaitedCodes(globalJobIds);
    }

    @Override
    public Input.JobsRead jobs() throws IOException {
        return tools.tolerances();
    }

    @Override
    public void request(List<EndRequest> requests) throws IOException {
        PolicyKnobs site = tools.policyKnobs();
        write(requests, site);
        try {
            // A startd that is told to read a broken configuration exits, which ends all its jobs.
            requireInFiles(tools.policyKnobs());
        } catch (IOException e) {
            write(List.of(), site);
            throw e;
        }
        reconfig();
    }

    private void reconfig() throws NoAnswerException {
        try {
            tools.reconfig(Knob.Reader.STARTD);
        } catch (IOException e) {
            throw new NoAnswerException(e);
        }
    }

    private void write(List<EndRequest> requests, PolicyKnobs site) throws IOException {

        boolean withReasons =
                requests.stream().anyMatch(request -> request.requeueReason() != null) && tools.evictsWithReason();
        holds.replace(
                DropIn.HOLDS_FILE,
                HoldConfig.render(requests, site, withReasons).getBytes(UTF_8));
        requested = requests;
    }

    private void requireInFiles(PolicyKnobs files) throws IOException {
        String fault = HoldConfig.fault(files, requested);
        if (fault != null) throw new IOException(fault);
    }

    @Override
    public void verify() throws IOException {
        PolicyKnobs files = tools.policyKnobs();
        requireInFiles(files);
        String fault;
        try {
            fault = runningFault(files);
        } catch (IOException e) {
            throw new NoAnswerException(e);
        }
        if (fault != null) throw new IOException(fault);
    }

    /** Why the running startd would not act on the last requests, or null. */
    private @Nullable String runningFault(PolicyKnobs files) throws IOException {
        String marker = HoldConfig.marker(requested);
        if (!tools.hasSnapshots()) {
            KnobSetting running =
                    tools.settings(Knob.Reader.STARTD, true, List.of("PREEMPT")).get("PREEMPT");
            return running != null && running.value().contains(marker)
                    ? null
                    : "the running startd's PREEMPT lacks Slotwarden's expression";
        }
        SlotCheck.Fault fault = SlotCheck.fault(tools.snapshot(SlotCheck.columns(marker)));
        return fault == null
                ? null
                : "in " + fault.slot() + " of the running startd, " + fault.what()
                        + files.describeOriginsOutside(DropIn.HOLDS_FILE, fault.knob());
    }

    @Override
    public void withdraw() throws IOException {
        reconfigOwed |= holds.read(DropIn.HOLDS_FILE).isPresent();
        if (!reconfigOwed) return;
        holds.delete(DropIn.HOLDS_FILE);
        tools.policyKnobs();
        tools.reconfig(Knob.Reader.STARTD);
        reconfigOwed = false;
    }

    @Override
    public boolean runsNoJobs() {
        try {
            return tools.config().runsNoJobs();
        } catch (IOException unknown) {
            return false;
        }
    }

    @Override
    public String remedy() {
        return DropIn.REMEDY;
    }
}
