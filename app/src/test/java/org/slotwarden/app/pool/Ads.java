package org.slotwarden.app.pool;

import static java.util.stream.Collectors.joining;

import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Made-up answers of a collector. */
public final class Ads {
    private Ads() {}

    public static String host(int number) {
        return "wn%05d.example.org".formatted(number);
    }

    /** @param worst gives each node's, by its number from 1 */
    public static String of(int nodes, IntFunction<String> worst) {
        return IntStream.rangeClosed(1, nodes)
                .mapToObj(number -> """
        {
          "Machine": "%s",
          "MyCurrentTime": 1800000000,
          "MyType": "Machine",
          "SlotwardenAt": 1799999950,
          "SlotwardenAvailableMiB": %d,
          "SlotwardenJobs": 64,
          "SlotwardenKinds": "%s",
          "SlotwardenMode": "soft",
          "SlotwardenTotalMiB": 262144,
          "SlotwardenVersion": "0.1.0",
          "SlotwardenWorst": "%s"
        }""".formatted(
                                host(number),
                                20_000 + number * 7919L % 150_000,
                                switch (worst.apply(number)) {
                                    case "critical" -> "oom.node";
                                    case "warning" -> "stuck.filesystem";
                                    default -> "";
                                },
                                worst.apply(number)))
                .collect(joining("\n,\n", "[\n", "\n]\n"));
    }
}
