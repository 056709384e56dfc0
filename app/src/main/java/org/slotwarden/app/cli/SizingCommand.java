package org.slotwarden.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Reader;
import java.lang.management.ManagementFactory;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.commons.io.input.BOMInputStream;
import org.slotwarden.app.capacity.AdviceJson;
import org.slotwarden.core.condor.jobs.JobHistory;
import org.slotwarden.core.condor.jobs.OwnerNote;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.core.sizing.Sizing;
import org.slotwarden.protocol.model.ClassPeaks;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.protocol.wire.Wire;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code slotwarden sizing}. */
@Command(name = "sizing", description = "Advises memory requests from a pool's job history. It needs no agent.")
final class SizingCommand implements Callable<Integer> {
    private static final long SOFT_HEAP_BYTES = 96 << 20;

    private final PrintWriter out;
    private final PrintWriter err;

    @Option(
            names = "--history",
            required = true,
            paramLabel = "FILE",
            description = "The output of condor_history -json or -long, or a schedd's history file.")
    private Path file = Path.of("");

    @Option(names = "--json", description = "Print JSON.")
    private boolean json;

    SizingCommand(PrintWriter out, PrintWriter err) {
        this.out = out;
        this.err = err;
    }

    @Override
    public Integer call() throws IOException {
        // The heap setting meant for the window would let garbage from a long history grow to 750 MiB.
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .setVMOption("SoftMaxHeapSize", Long.toString(SOFT_HEAP_BYTES));
        JobHistory history = read();
        List<ClassPeaks> classes = history.classes();
        List<Advice> advice = Sizing.advise(classes);
        history.warnings().forEach(warning -> err.println(ConsoleCommand.NAME + ": " + warning));
        if (json) {
            ObjectNode all = Wire.JSON.createObjectNode();
            all.putArray("classes").addAll(advice.stream().map(AdviceJson::of).toList());
            out.println(Wire.pretty(all));
            return 0;
        }
        out.println("Read " + Amounts.count(history.jobs(), "job") + ". Classes with advice: "
                + Sizes.count((long) advice.size()) + " of "
                + Sizes.count((long) classes.size()) + ". A class needs " + Sizing.MIN_JOBS
                + " finished jobs, and a request that is worth changing.");
        for (Advice one : advice) out.print("\n----\n" + OwnerNote.of(one, history.submitLines()));
        return 0;
    }

    /** An ad can contain any bytes that the job's owner typed. InputStreamReader replaces invalid UTF-8 instead of failing. */
    private JobHistory read() {
        try (Reader text = new InputStreamReader(
                BOMInputStream.builder()
                        .setInputStream(Files.newInputStream(file))
                        .get(),
                UTF_8)) {
            return JobHistory.read(text);
        } catch (BadInputException e) {
            throw new BadInputException(file + ": " + e.getMessage());
        } catch (IOException e) {
            throw new BadInputException((e instanceof FileSystemException ? "" : file + ": ") + Causes.of(e));
        }
    }
}
