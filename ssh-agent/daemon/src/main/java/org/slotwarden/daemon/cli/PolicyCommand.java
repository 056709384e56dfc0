package org.slotwarden.daemon.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyFiles;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;
import org.slotwarden.protocol.model.KnobState;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.PolicyRevision;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.model.Replay;
import org.slotwarden.protocol.report.PreviewText;
import org.slotwarden.protocol.report.ReportText;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.DurationInput;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code slotwarden-agent policy}. */
@Command(name = "policy", description = "Shows, checks, previews or changes this node's policy.")
final class PolicyCommand {
    private static final int REPLAY_HOURS = 24;

    private final Places places;
    private final PrintWriter out;
    private final PrintWriter err;

    /** The options of every command that changes the policy. */
    static final class How {
        @Option(names = "--running", description = "Apply it to running jobs too.")
        boolean running;

        @Option(names = "--reason", paramLabel = "TEXT", description = "Why, for the audit record.")
        @Nullable
        String reason;

        @Option(names = "--for", paramLabel = "TIME", description = "Make it temporary, for a time such as 2h.")
        @Nullable
        String time;

        @Option(names = "--over-revision", paramLabel = "N", description = "Refuse unless this revision is in force.")
        @Nullable
        Long overRevision;

        @Option(names = "--json", description = "Print the revision and any temporary change with the policy.")
        boolean json;
    }

    PolicyCommand(Places places, PrintWriter out, PrintWriter err) {
        this.places = places;
        this.out = out;
        this.err = err;
    }

    @Command(description = "Prints the policy in force, as a policy file.")
    void show(@Option(names = "--default", description = "Print a fresh agent's policy instead.") boolean fresh)
            throws IOException {
        out.println(Wire.pretty(fresh ? PolicyJson.write(Policy.DEFAULT) : state().policy()));
    }

    @Command(description = "Checks a policy file, and prints it as the agent reads it.")
    void check(@Parameters(paramLabel = "FILE") Path file) throws IOException {
        out.println(Wire.pretty(PolicyJson.write(PolicyFiles.read(file))));
    }

    @Command(
            description =
                    "Says what a policy file, or some settings, would do now and would have done in the last day.")
    void preview(
            @Option(names = "--json", description = "Print JSON.") boolean json,
            @Parameters(arity = "1..*", paramLabel = "FILE|KEY=VALUE") List<String> what)
            throws IOException {
        ObjectNode changes = what.size() == 1 && (!what.get(0).contains("=") || Files.exists(Path.of(what.get(0))))
                ? PolicyKeys.of(PolicyFiles.read(Path.of(what.get(0))))
                : PolicyKeys.canonical(PolicyKeys.typed(what));
        List<PolicyKeys.Difference> differences = PolicyKeys.differences(state().policy(), changes);
        PolicyPreview preview =
                LocalAgent.ask(places, new Request.PreviewPolicy(1, changes, REPLAY_HOURS), PolicyPreview.class);
        if (json) {
            out.println(Wire.pretty(Wire.JSON.<ObjectNode>valueToTree(preview).putPOJO("differences", differences)));
            return;
        }
        List<String> lines = new ArrayList<>();
        lines.add("Over revision " + preview.revision()
                + (differences.isEmpty() ? ", nothing would change." : ", this would change:"));
        differences.forEach(difference -> lines.add("  " + difference.describe()));
        if (preview.site() != null) lines.addAll(preview.site().lines());
        lines.add(preview.overLimit().isEmpty() ? "No running job would be held." : "With --running:");
        preview.overLimit().forEach(job -> lines.add("  " + PreviewText.job(job, job.slot(), true)));
        List<Replay> replay = Stream.ofNullable(preview.replay()).toList();
        lines.add("The last day, replayed. " + PreviewText.basis(replay));
        PreviewText.owners(replay).forEach(owner -> lines.add("  " + PreviewText.owner(owner)));
        if (preview.closing() != null) lines.add("This node " + PreviewText.closing(preview.closing()) + ".");
        if (preview.restart() != null)
            lines.add(PreviewText.offer(List.of(preview.restart())) + "Some of it waits for the startd's next restart. "
                    + PreviewText.restart(List.of(preview.restart())));
        preview.warnings().forEach(warning -> lines.add(ReportText.line(warning)));
        lines.forEach(line -> out.println(Printable.of(line)));
    }

    @Command(description = "Changes settings, and prints the new policy. What is stricter applies to new jobs only.")
    void set(
            @Mixin How how,
            @Parameters(
                            arity = "1..*",
                            paramLabel = "KEY=VALUE",
                            description = "Such as mode=hard, allowance=512M or preset=match-this-site.")
                    List<String> settings)
            throws IOException {
        ObjectNode changes = PolicyKeys.typed(settings);
        PolicyJson.change(Policy.DEFAULT, changes);
        change(changes, how, how.overRevision, null);
    }

    @Command(description = "Replaces every setting with those of a policy file.")
    void apply(@Mixin How how, @Parameters(paramLabel = "FILE") Path file) throws IOException {
        change(PolicyKeys.of(PolicyFiles.read(file)), how, how.overRevision, null);
    }

    @Command(description = "Brings back the revision before this one, or another, as a new revision.")
    void undo(
            @Mixin How how, @Option(names = "--to", paramLabel = "N", description = "The revision.") @Nullable Long to)
            throws IOException {
        List<PolicyRevision> kept = kept();
        long last = kept.get(kept.size() - 1).revision();
        long wanted = requireNonNullElse(to, last - 1);
        PolicyRevision earlier = kept.stream()
                .filter(one -> one.revision() == wanted)
                .findFirst()
                .orElseThrow(() -> new BadInputException(
                        to == null
                                ? "there is no earlier revision"
                                : "revision " + to + " is not kept; this node has "
                                        + kept.get(0).revision() + " to " + last));
        change(
                PolicyKeys.back(kept.get(kept.size() - 1), earlier),
                how,
                requireNonNullElse(how.overRevision, last),
                "Back to revision " + wanted + ".");
    }

    @Command(description = "Lists the revisions that this node keeps, oldest first.")
    void revisions(@Option(names = "--json", description = "Print JSON, with each policy.") boolean json)
            throws IOException {
        List<PolicyRevision> kept = kept();
        if (json) out.println(Wire.pretty(kept));
        for (int i = 0; i < kept.size() && !json; i++) {
            PolicyRevision one = kept.get(i);
            out.println(Printable.of(Stream.of(
                            Long.toString(one.revision()),
                            one.atMillis() == null
                                    ? ""
                                    : Instant.ofEpochSecond(one.atMillis() / 1000)
                                            .toString(),
                            one.actor() == null ? "" : one.actor().describe(),
                            i == 0
                                    ? "the oldest kept"
                                    : PolicyKeys.describe(kept.get(i - 1).policy(), PolicyKeys.of(one.policy())),
                            requireNonNullElse(one.reason(), ""))
                    .filter(part -> !part.isEmpty())
                    .collect(joining("  "))));
        }
    }

    @Command(description = "Says what has come of each of HTCondor's knobs that the policy sets.")
    void knobs() throws IOException {
        for (KnobState knob : LocalAgent.ask(places, new Request.GetKnobs(1), KnobState[].class))
            out.println(Printable.of(knob.describe()));
    }

    private PolicyState state() throws IOException {
        return LocalAgent.ask(places, new Request.GetPolicy(1), PolicyState.class);
    }

    private List<PolicyRevision> kept() throws IOException {
        return List.of(LocalAgent.ask(places, new Request.GetRevisions(1), PolicyRevision[].class));
    }

    private void change(ObjectNode changes, How how, @Nullable Long overRevision, @Nullable String usualReason)
            throws IOException {
        Integer seconds =
                how.time == null ? null : DurationInput.seconds("--for", how.time, Request.SetPolicy.MAX_DAYS);

        PolicyPreview preview =
                LocalAgent.ask(places, new Request.PreviewPolicy(1, changes, null), PolicyPreview.class);
        preview.warnings().forEach(warning -> err.println(ReportText.line(warning)));
        PolicyState state = LocalAgent.ask(
                places,
                new Request.SetPolicy(
                        1,
                        changes,
                        requireNonNullElse(overRevision, preview.revision()),
                        how.running,
                        LocalAgent.operator(),
                        how.reason == null ? usualReason : how.reason,
                        seconds),
                PolicyState.class);
        for (PolicyPreview.OverLimit job : preview.overLimit()) {
            err.println(Printable.of("Job " + job.jobId() + " in " + job.slot() + " uses " + Sizes.mib(job.usedBytes())
                    + " and is over this policy's " + Sizes.mib(job.limitBytes())
                    + (how.running ? "." : "; it is spared, since --running was not given.")));
        }
        out.println(Wire.pretty(how.json ? state : state.policy()));
    }
}
