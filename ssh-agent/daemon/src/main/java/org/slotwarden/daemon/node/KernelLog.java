package org.slotwarden.daemon.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.protocol.text.Causes;

/** Reads /dev/kmsg, where each read gives one record. */
public final class KernelLog {
    private static final int RECORD_BYTES = 8192;

    private final Path device;

    public KernelLog(Path root) {
        device = root.resolve("dev/kmsg");
    }

    /** Reads the whole log. Java cannot open a file non-blocking; dd can, and reports the end as an error. */
    public List<String> lines() throws IOException {
        Commands.Result dd =
                Commands.run(20, "dd", "if=" + device, "iflag=nonblock", "bs=" + RECORD_BYTES, "status=none");
        if (dd.out().isEmpty() && dd.err().contains("open")) throw dd.failure();
        return dd.out().lines().toList();
    }

    /** Blocks for as long as the log can be read. */
    void follow(long afterSeq, Consumer<KernelRecord> listener) {
        byte[] buffer = new byte[RECORD_BYTES];
        try (InputStream in = new FileInputStream(device.toFile())) {
            for (int failures = 0, count = 0; count >= 0; ) {
                try {
                    count = in.read(buffer);
                    failures = 0;
                } catch (IOException overwritten) {
                    // EPIPE: records were lost, and the next read goes on after them.
                    if (++failures > 100) throw overwritten;
                    continue;
                }
                KernelRecord record = KernelRecord.parse(new String(buffer, 0, Math.max(0, count), UTF_8)
                        .lines()
                        .findFirst()
                        .orElse(""));
                if (record != null && record.seq() > afterSeq) listener.accept(record);
            }
        } catch (IOException e) {
            Log.warn("cannot follow the kernel log: " + Causes.of(e));
        }
    }
}
