package org.slotwarden.daemon.condor.fix;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.StartdMemory;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.daemon.condor.CondorControl;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.daemon.condor.knobs.KnobCosts;
import org.slotwarden.daemon.condor.knobs.KnobWriter;
import org.slotwarden.daemon.fix.Fixes;
import org.slotwarden.daemon.fix.Prepared;
import org.slotwarden.daemon.policy.PolicyService;
import org.slotwarden.daemon.runtime.Scheduler;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Closure;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.KnobState;
import org.slotwarden.protocol.report.PreviewText;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.DurationInput;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Wire;

/** The fixes that change HTCondor's configuration, or restart its startd. */
public record CondorFixes(
        CondorReader condor, CondorControl control, PolicyService policyService, KnobWriter knobs, Scheduler clock)
        implements Fixes {
    @Override
    public Map<FindingKind, Preparer> preparers() {
        return Map.of(
                FindingKind.ACTION_SET_KNOBS,
                this::setKnobs,
                FindingKind.ACTION_RESTART_STARTD,
                this::restartStartd,
                FindingKind.ACTION_CLOSE_NODE,
                (fix, now) -> close(null, now),
                FindingKind.ACTION_CLOSE_NODE_FOR,
                this::closeFor,
                FindingKind.ACTION_REOPEN_NODE,
                this::reopen);
    }

    private Prepared setKnobs(Fix fix, Snapshot now) throws IOException {
        if (fix.knobs() == null || fix.knobs().isEmpty()) throw new BadInputException("set-knobs needs \"knobs\"");
        ObjectNode changes = Wire.JSON.createObjectNode();
        fix.knobs().forEach((name, value) -> changes.put(PolicyJson.KNOB_PREFIX + name, value));
        policyService.requireUnmanaged();
        Policy next = policyService.checked(changes);
        Map<Knob, String> after = next.knobs();
        CondorConfig config = condor.config();
        List<String> steps = new ArrayList<>();
        Set<String> warnings = new LinkedHashSet<>();
        for (String name : fix.knobs().keySet()) {
            Knob knob = Knob.valueOf(name);
            String value = after.get(knob);
            steps.add(
                    value == null
                            ? "Hand " + name + " back to the site's configuration."
                            : "Set " + name + " to " + value
                                    + (config.text(knob).isEmpty() ? "." : "; it is " + config.text(knob) + " now."));
            warnings.addAll(costs(knob, value, now));
        }
        steps.add("Check the configuration, have HTCondor read it, and read it back.");
        Long offered = now.ads() == null ? null : now.ads().advertisedBytes();
        Long nextOffered = fix.knobs().keySet().stream().map(Knob::valueOf).anyMatch(Knob::needsRestart)
                ? new KnobCosts(condor).nextOfferedBytes(now.policy().policy(), next, now)
                : null;
        if (offered != null && nextOffered != null)
            warnings.add("Memory for jobs: " + PreviewText.change(offered, nextOffered) + ".");
        return new Prepared(steps, List.copyOf(warnings), now.findingFor(fix), (actor, reason) -> {
            policyService.change(changes, false, null, requireNonNull(actor), reason);
            knobs.apply();
            if (knobs.problem() != null)
                throw new IOException("the policy has it now, but HTCondor does not: " + knobs.problem());
            return requireNonNull(fix.knobs()).keySet().stream()
                    .map(name -> knobs.states().stream()
                            .filter(state -> state.name().equals(name))
                            .findFirst()
                            .map(KnobState::describe)
                            .orElse(name + " is the site's again."))
                    .collect(joining(" "));
        });
    }

    private static List<String> costs(Knob knob, @Nullable String value, Snapshot now) {
        if (knob.needsRestart())
            return List.of("It takes effect at the startd's next restart, which this does not cause.");
        if (knob.reader() == Knob.Reader.STARTER) return List.of("It applies to jobs that start from now on.");
        return value == null
                ? List.of()
                : KnobCosts.of(knob, value, now.health().schedd()).stream().toList();
    }

    private Prepared restartStartd(Fix fix, Snapshot now) throws IOException {
        CondorConfig config = condor.config();
        Long detected = now.ads() == null ? null : now.ads().detectedBytes();
        Long next = StartdMemory.advertisedMiB(config, detected);
        String fault = next == null ? null : StartdMemory.fault(config, detected);
        if (fault != null) throw new BadInputException(fault);

        return new Prepared(
                List.of("Restart the startd peacefully: it evicts no job."
                        + (next == null
                                ? ""
                                : now.ads() == null || now.ads().advertisedBytes() == null
                                        ? " It will then hand out " + Sizes.mib(next * MIB) + "."
                                        : " Memory for jobs: "
                                                + PreviewText.change(now.ads().advertisedBytes(), next * MIB) + ".")),
                now.runs().isEmpty()
                        ? List.of()
                        : List.of("It takes no new job until all " + now.runs().size()
                                + " running now have ended, which can idle the node for days; the oldest has run for "
                                + Sizes.duration(now.oldestJobMillis())
                                + "." + PreviewText.stuck(now.stuckJobs())),
                now.findingFor(fix),
                (actor, reason) -> {
                    control.restartStartdPeacefully();
                    return "Asked the startd to restart once its jobs have ended.";
                });
    }

    private Prepared closeFor(Fix fix, Snapshot now) throws IOException {
        int seconds = DurationInput.seconds("the time", requireNonNullElse(fix.target(), ""), 30);
        if (seconds == 0) throw new BadInputException("the time must be more than zero");
        return close(seconds * 1000L, now);
    }

    private Prepared close(@Nullable Long forMillis, Snapshot now) throws IOException {
        if (!condor.config().runs("STARTD")) throw new BadInputException("this node runs no startd");
        List<String> warnings = new ArrayList<>();
        String open = knobs.checkClosing();
        if (open != null) warnings.add("Some slots will still take jobs, because " + open + ".");
        if (knobs.closure() != null) warnings.add("It is closed already; this replaces the reason and the time.");
        return new Prepared(
                List.of(
                        forMillis == null
                                ? "Set START to false, so that the node takes no new job until it is reopened, even after a reboot."
                                : "Set START to false, so that the node takes no new job. Reopen it after "
                                        + Sizes.duration(forMillis) + ", or later if tasks are still stuck then.",
                        now.runs().size() == 1
                                ? "Leave its running job alone."
                                : "Leave its " + now.runs().size() + " running jobs alone."),
                warnings,
                null,
                (actor, reason) -> {
                    if (reason == null) throw new BadInputException("closing a node needs a reason");
                    long since = clock.epochMillis();
                    return knobs.setClosure(new Closure(
                                    since,
                                    requireNonNull(actor),
                                    reason,
                                    forMillis == null ? null : since + forMillis,
                                    null))
                            ? "Closed the node to new jobs"
                                    + (forMillis == null ? "." : " for " + Sizes.duration(forMillis) + ".")
                            : "The startd is not running. Its configuration now closes the node to new jobs.";
                });
    }

    private Prepared reopen(Fix fix, Snapshot now) {
        Closure closure = knobs.closure();
        if (closure == null) throw new BadInputException("Slotwarden has not closed this node");
        List<String> warnings =
                new ArrayList<>(List.of(closure.actor().describe() + " closed it: " + closure.reason()));
        List<Finding> stuck = now.findings().stream()
                .filter(finding -> finding.is(FindingKind.Family.STUCK))
                .toList();
        if (!stuck.isEmpty())
            warnings.add(
                    0,
                    (stuck.size() == 1 ? "A task is" : "Tasks in " + stuck.size() + " places are")
                            + " still stuck on this node, and new jobs may hang too. "
                            + stuck.get(0).summary());
        if (closure.automatic()) warnings.add("It will close itself again only for a new incident.");
        return new Prepared(
                List.of("Give START back to the site's configuration."),
                warnings,
                now.findingFor(fix),
                (actor, reason) -> {
                    if (actor == null && !closure.due(clock.epochMillis()))
                        throw new IOException("it has been closed anew");
                    return knobs.setClosure(null)
                            ? "Reopened the node."
                            : "The startd is not running. Its configuration no longer closes the node.";
                });
    }
}
