package org.slotwarden.simulator.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/**
 * The recorded memory use of one real job.
 *
 * @param mib the job's peak in each ten seconds, capped at its request
 */
@SuppressWarnings("ArrayRecordComponent") // A file has millions of figures.
public record Curve(long requestMiB, int[] mib) {
    private static final int STEP_SECONDS = 10;
    private static final String HEADER = "class,request_mib,cpus,mib_every_10_s";

    public static List<Curve> read(Path file) throws IOException {
        List<Curve> curves = new ArrayList<>();
        try (BufferedReader lines =
                new BufferedReader(new InputStreamReader(new GZIPInputStream(Files.newInputStream(file)), UTF_8))) {
            if (!HEADER.equals(lines.readLine())) throw new IOException(file + " does not begin with " + HEADER);
            for (String line; (line = lines.readLine()) != null; ) {
                if (line.isBlank()) continue;
                String[] cells = line.split(",", -1);
                try {
                    int request = Integer.parseInt(cells[cells.length - 3]);
                    curves.add(new Curve(
                            request,
                            Stream.of(cells[cells.length - 1].strip().split(" +", -1))
                                    .mapToInt(mib -> Math.min(request, Integer.parseInt(mib)))
                                    .toArray()));
                } catch (NumberFormatException | ArrayIndexOutOfBoundsException e) {
                    throw new IOException(file + ", job " + (curves.size() + 1) + ": " + e.getMessage(), e);
                }
            }
        }
        if (curves.isEmpty()) throw new IOException(file + " has no jobs");
        return curves;
    }

    public long seconds() {
        return (long) mib.length * STEP_SECONDS;
    }

    public long workMiBSeconds() {
        return requestMiB * seconds();
    }
}
