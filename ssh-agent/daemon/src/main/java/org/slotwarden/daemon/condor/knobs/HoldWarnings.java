package org.slotwarden.daemon.condor.knobs;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.DropIn;
import org.slotwarden.core.condor.hold.HoldConfig;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.run.Run;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.text.Causes;

/** Warns where a policy's holds would conflict with the site's configuration or with jobs' own rules. Changes nothing. */
public record HoldWarnings(CondorReader condor) {
    private static final int MAX_JOBS_NAMED = 10;

    /** Why the site's configuration would defeat our expressions, or null. Works before the expressions are installed. */
    public @Nullable String obstacle() throws IOException {
        return HoldConfig.trialFault(condor.policyKnobsWith(HoldConfig.trial(condor.policyKnobs())));
    }

    public List<Finding> of(Policy policy, Snapshot node) {
        if (!policy.enforces() || node.ads() == null) return List.of();
        List<Finding> warnings = new ArrayList<>();
        try {
            String obstacle = obstacle();
            if (obstacle != null)
                warnings.add(FindingKind.AGENT_HOLD_ROUTE.of(
                        "No job could be held or requeued through the startd, because " + obstacle + ".",
                        DropIn.REMEDY));
            else
                node.findings().stream()
                        .filter(finding -> finding.is(FindingKind.AGENT_HOLD_ROUTE))
                        .forEach(warnings::add);
            stranded(policy.holdCode(), node).ifPresent(warnings::add);
        } catch (IOException e) {
            warnings.add(FindingKind.CONFIG_UNKNOWN.of(
                    "Cannot tell whether this startd would hold jobs: " + Causes.of(e) + ".", null));
        }
        return warnings;
    }

    private Optional<Finding> stranded(HoldCode code, Snapshot node) throws IOException {
        if (code == HoldCode.AUTO || code == HoldCode.OUT_OF_MEMORY) return Optional.empty();
        Map<String, String> ids = new LinkedHashMap<>();
        for (Run run : node.runs())
            if (run.job() != null && run.job().globalId() != null)
                ids.put(run.job().globalId(), run.job().id());
        Map<String, HoldCode> awaited = condor.awaitedCodes(ids.keySet());
        ids.keySet().removeIf(id -> code.suits(awaited.getOrDefault(id, HoldCode.OWN)));
        if (ids.isEmpty()) return Optional.empty();
        return Optional.of(FindingKind.CONFIG_HOLD_CODE.of(
                "These running jobs have their own rules for a memory hold, which would not act on subcode "
                        + code.label() + ": "
                        + ids.values().stream().limit(MAX_JOBS_NAMED).collect(joining(", "))
                        + (ids.size() > MAX_JOBS_NAMED ? " and " + (ids.size() - MAX_JOBS_NAMED) + " more." : "."),
                "Leave holdCode at auto, so that each job gets the code that it waits for."));
    }
}
