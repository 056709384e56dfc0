package org.slotwarden.daemon.cli;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.explain.Explanation;
import org.slotwarden.core.explain.LogExplainer;
import org.slotwarden.core.inspect.Capture;
import org.slotwarden.core.inspect.Inspection;
import org.slotwarden.daemon.node.DockerTools;
import org.slotwarden.daemon.node.KernelLog;
import org.slotwarden.daemon.node.LiveFiles;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.report.ReportText;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Exit;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The command line of {@code slotwarden-agent}. */
@Command(
        name = AgentCommand.NAME,
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        description = "Watches the HTCondor slots of this node, and enforces their memory limits.")
final class AgentCommand {
    static final String NAME = "slotwarden-agent";

    private final Places places;
    private final PrintWriter out;

    @Spec
    private CommandSpec spec;

    private AgentCommand(Places places, PrintWriter out) {
        this.places = places;
        this.out = out;
    }

    static int run(Places places, PrintWriter out, PrintWriter err, String... args) {
        CommandLine line =
                new CommandLine(new AgentCommand(places, out)).addSubcommand(new PolicyCommand(places, out, err));

        line.getCommandSpec().version(NAME + " " + Wire.RELEASE);
        int status = line.setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler(
                        (e, unused) -> e.getCommandLine().getCommandName().equals("check")
                                        && e.getCommandLine().getParent().getParent() == null
                                ? new Check(Check.UNKNOWN, Check.words(Causes.of(e))).print(out)
                                : Exit.usage(e.getCommandLine().getCommandSpec().qualifiedName(), Causes.of(e), err))
                .setExecutionExceptionHandler((e, command, parsed) -> Exit.failure(NAME, e, err))
                .execute(args);
        out.flush();
        return status;
    }

    @Command(description = "Shows the slots and findings of this node or of a capture. Reads only.")
    void inspect(
            @Parameters(arity = "0..1", paramLabel = "CAPTURE", description = "A capture, packed or unpacked.")
                    @Nullable
                    Path capture,
            @Option(names = "--json", description = "Print JSON.") boolean json)
            throws IOException {
        NodeReport report = capture != null ? Inspection.ofCapture(Capture.open(capture)) : inspectNode();
        if (json) out.println(Wire.pretty(report));
        else out.print(ReportText.of(report));
    }

    private NodeReport inspectNode() throws IOException {
        List<String> notes = new ArrayList<>();
        List<String> log = List.of();
        try {
            log = new KernelLog(places.root()).lines();
        } catch (IOException e) {
            notes.add("OOM kills are unknown: " + Causes.of(e));
        }
        CondorConfig config = CondorConfig.UNKNOWN;
        try {
            config = places.condor().config();
        } catch (IOException e) {
            notes.add("HTCondor's configuration is unknown: " + Causes.of(e));
        }
        return Inspection.of(
                new LiveFiles(places.root()),
                places.condor()::ads,
                DockerTools::containers,
                config,
                log,
                System.currentTimeMillis(),
                notes);
    }

    @Command(
            description =
                    "Explains the OOM kills and hung tasks in a log from any machine. Needs no root and no agent.")
    void explain(
            @Parameters(
                            paramLabel = "FILE",
                            description =
                                    "The output of dmesg or journalctl, a syslog, or HTCondor's account of a held job. A - reads standard input.")
                    Path file,
            @Option(names = "--json", description = "Print JSON.") boolean json)
            throws IOException {
        if (Files.isDirectory(file)) throw new BadInputException(file + ": is a directory");
        Explanation explanation;
        try (InputStream log =
                file.toString().equals("-") ? new FileInputStream(FileDescriptor.in) : Files.newInputStream(file)) {
            explanation = LogExplainer.explain(log);
        } catch (FileSystemException e) {
            throw new BadInputException(Causes.of(e));
        }
        if (json) out.println(Wire.pretty(explanation));
        else out.print(explanation.text());
    }

    @Command(
            description =
                    "On a submit node, says what a job requested and used, how it ended, and what to request. Any user can run it.")
    void job(
            @Parameters(
                            arity = "0..1",
                            paramLabel = "ID",
                            description = "Such as 4411.0. With none, it sums up your recent jobs.")
                    @Nullable
                    String id,
            @Option(names = "--json", description = "Print JSON.") boolean json)
            throws IOException {
        if (id == null) new JobCommand(out, json).recent(System.getProperty("user.name"));
        else new JobCommand(out, json).one(id);
    }

    @Command(description = "Saves this node's state, for inspect to read anywhere.")
    void capture(@Parameters(paramLabel = "FILE", description = "The .tar.gz to write.") Path file) throws IOException {
        new CaptureWriter(places).write(file).forEach(missing -> out.println("Not captured: " + Printable.of(missing)));
        out.println("Saved " + file);
    }

    @Command(description = "Checks what the agent needs on this node, and names each fix.")
    void doctor() throws IOException {
        new Doctor(places, out).run();
    }

    @Command(description = "Speaks the agent's protocol on standard input and output.")
    void attach() throws IOException {
        LocalAgent.relay(places, new FileInputStream(FileDescriptor.in), new FileOutputStream(FileDescriptor.out));
    }

    @Command(
            description =
                    "Speaks the protocol as an agent of its own, which only watches, needs no root and ends with its input.")
    void look() throws IOException {
        Look.run(places, new FileInputStream(FileDescriptor.in), new FileOutputStream(FileDescriptor.out));
    }

    @Command(description = "Prints one line and exits as a Nagios plug-in: 0 OK, 1 warning, 2 critical, 3 unknown.")
    int check() {
        return Check.ask(places).print(out);
    }

    @Command(description = "Prints a completion script for bash and zsh.")
    void completion() {
        out.print(AutoComplete.bash(NAME, spec.commandLine()));
    }

    @Command(description = "Runs the agent. The systemd service calls this.")
    void daemon() throws IOException, InterruptedException {
        Daemon.run(places);
    }

    @Command(description = "Prints the journal, one incident a line.")
    void incidents(@Option(names = "--json", description = "Print JSON Lines.") boolean json) throws IOException {
        new RecordCommands(places, out, json).incidents();
    }

    @Command(description = "Prints every change and action: when, who, what and why.")
    void audit(@Option(names = "--json", description = "Print JSON Lines.") boolean json) throws IOException {
        new RecordCommands(places, out, json).audit();
    }

    @Command(description = "Prints the jobs that have run here, with their peak memory and how they ended.")
    void runs(
            @Parameters(arity = "0..1", paramLabel = "JOB", description = "Only this job id or GlobalJobId.") @Nullable
                    String job,
            @Option(names = "--json", description = "Print JSON Lines.") boolean json)
            throws IOException {
        new RecordCommands(places, out, json).runs(job);
    }

    @Command(description = "Tells other operators that you have seen an incident.")
    void acknowledge(
            @Parameters(index = "0", paramLabel = "INCIDENT", description = "Its number.") long incident,
            @Parameters(index = "1", arity = "0..1", paramLabel = "NOTE") @Nullable String note)
            throws IOException {
        LocalAgent.tell(places, new Request.Acknowledge(1, incident, note, LocalAgent.operator()));
        out.println("Acknowledged incident " + incident + ".");
    }

    @Command(description = "Makes the fix that an open incident offers.")
    void fix(
            @Mixin FixCommands.How how, @Parameters(paramLabel = "INCIDENT", description = "Its number.") long incident)
            throws IOException {
        FixCommands fixes = new FixCommands(places, out);
        fixes.make(fixes.offeredBy(incident), how);
    }

    @Command(description = "Closes this node to new jobs, and evicts none.")
    void close(
            @Option(names = "--for", paramLabel = "TIME", description = "Reopen it after this time, such as 2h.")
                    @Nullable
                    String time,
            @Mixin FixCommands.How how)
            throws IOException {
        new FixCommands(places, out)
                .make(new Fix(time == null ? Fix.CLOSE_NODE : Fix.CLOSE_NODE_FOR, null, time, null), how);
    }

    @Command(description = "Lets this node take jobs again.")
    void reopen(@Mixin FixCommands.How how) throws IOException {
        new FixCommands(places, out).make(new Fix(Fix.REOPEN_NODE, null, null, null), how);
    }
}
