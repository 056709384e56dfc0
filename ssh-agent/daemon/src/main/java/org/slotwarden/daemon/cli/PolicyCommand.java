package org.slotwarden.daemon.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.protocol.model.KnobState;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.ReportText;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code slotwarden-agent policy}. */
@Command(name = "policy", description = "Shows, checks or changes this node's policy.")
final class PolicyCommand {
    private static final int MAX_FILE_BYTES = Wire.MAX_REQUEST_BYTES;

    private final Places places;
    private final PrintWriter out;
    private final PrintWriter err;

    PolicyCommand(Places places, PrintWriter out, PrintWriter err) {
        this.places = places;
        this.out = out;
        this.err = err;
    }

    @Command(description = "Prints the policy in force, as a policy file.")
    void show(@Option(names = "--default", description = "Print a fresh agent's policy instead.") boolean fresh)
            throws IOException {
        out.println(Wire.pretty(
                fresh
                        ? PolicyJson.write(Policy.DEFAULT)
                        : LocalAgent.ask(places, new Request.GetPolicy(1), PolicyState.class)
                                .policy()));
    }

    @Command(description = "Checks a policy file, and prints it as the agent reads it.")
    void check(@Parameters(paramLabel = "FILE") Path file) throws IOException {
        byte[] text;
        try (InputStream in = Files.newInputStream(file)) {
            text = in.readNBytes(MAX_FILE_BYTES + 1);
        } catch (IOException e) {
            throw new BadInputException(e instanceof FileSystemException ? Causes.of(e) : file + ": " + Causes.of(e));
        }
        if (text.length > MAX_FILE_BYTES)
            throw new BadInputException(
                    file + ": larger than " + (MAX_FILE_BYTES >> 10) + " KiB, so it is no policy file");
        out.println(Wire.pretty(PolicyJson.write(PolicyJson.parse(text, file.toString()))));
    }

    @Command(description = "Changes settings, and prints the new policy. What is stricter applies to new jobs only.")
    void set(
            @Option(names = "--running", description = "Apply it to running jobs too.") boolean running,
            @Parameters(arity = "1..*", paramLabel = "KEY=VALUE", description = "Such as mode=hard or allowance=512M.")
                    List<String> settings)
            throws IOException {
        ObjectNode changes = changes(settings);
        PolicyJson.change(Policy.DEFAULT, changes);
        PolicyPreview preview = LocalAgent.ask(places, new Request.PreviewPolicy(1, changes), PolicyPreview.class);
        preview.warnings().forEach(warning -> err.println(ReportText.line(warning)));

        PolicyState state = LocalAgent.ask(
                places,
                new Request.SetPolicy(1, changes, preview.revision(), running, LocalAgent.operator()),
                PolicyState.class);

        for (PolicyPreview.OverLimit job : preview.overLimit()) {
            err.println(Printable.of("Job " + job.jobId() + " in " + job.slot() + " uses " + Sizes.mib(job.usedBytes())
                    + " and is over this policy's " + Sizes.mib(job.limitBytes())
                    + (running ? "." : "; it keeps its terms, since --running was not given.")));
        }
        out.println(Wire.pretty(state.policy()));
    }

    @Command(description = "Says what has come of each of HTCondor's knobs that the policy sets.")
    void knobs() throws IOException {
        for (KnobState knob : LocalAgent.ask(places, new Request.GetKnobs(1), KnobState[].class))
            out.println(Printable.of(knob.describe()));
    }

    private static ObjectNode changes(List<String> settings) {
        ObjectNode changes = Wire.JSON.createObjectNode();
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            if (parts.length < 2) throw new BadInputException("expected KEY=VALUE, not \"" + setting + "\"");
            String key = parts[0].strip();
            String value = parts[1].strip();
            if (changes.has(key)) throw new BadInputException(key + " is given twice");
            try {
                changes.set(
                        key,
                        value.startsWith("[") || value.startsWith("{")
                                ? Wire.JSON.readTree(value)
                                : TextNode.valueOf(value));
            } catch (JsonProcessingException e) {
                throw new BadInputException(key + " is " + value + "; that is not valid JSON");
            }
        }
        return changes;
    }
}
