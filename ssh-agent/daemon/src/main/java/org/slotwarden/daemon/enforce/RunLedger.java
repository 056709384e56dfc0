package org.slotwarden.daemon.enforce;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.run.Run;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.daemon.store.Store;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;

/** Keeps what a later agent must know of each run: HTCondor's own limits, and an operator's. It lasts until reboot. */
final class RunLedger {
    private static final int FORMAT = 1;

    private record Entry(
            int format,
            @Nullable KernelLimits original,
            @Nullable Long operatorLimitBytes,
            @Nullable Long inheritedBytes,
            @Nullable String jobKey) {}

    private final Store store;
    /** Operators' limits that an earlier agent recorded, by run id. A job that has left its cgroup since has another id now. */
    private @Nullable Map<String, Entry> earlier;

    RunLedger(Store store) {
        this.store = store;
    }

    void save(Run run, @Nullable KernelLimits original, @Nullable Long operatorLimitBytes) throws IOException {
        if (original == null && operatorLimitBytes == null) store.delete(run.id());
        else
            store.replace(
                    run.id(),
                    Wire.line(new Entry(FORMAT, original, operatorLimitBytes, run.inheritedBytes(), run.jobKey())));
        limitsByJob()
                .entrySet()
                .removeIf(entry -> operatorLimitBytes == null && entry.getKey().equals(run.id()));
    }

    void recall(Ward ward) {
        try {
            Optional<byte[]> bytes = store.read(ward.run.id());
            if (bytes.isEmpty()) return;
            Entry entry = Wire.read(bytes.get(), Entry.class);
            ward.recalled = true;
            ward.run = ward.run.withInherited(entry.inheritedBytes());
            ward.original = entry.original();
            ward.operatorLimitBytes = entry.operatorLimitBytes();
            ward.written = ward.run.status().limits();
        } catch (IOException e) {
            Log.warn("the record of run " + ward.run.id() + " is unreadable: " + Causes.of(e));
        }
    }

    private Map<String, Entry> limitsByJob() {
        if (earlier != null) return earlier;
        Map<String, Entry> found = new HashMap<>();
        try {
            for (String name : store.names()) {
                Entry entry = Wire.read(store.read(name).orElse(new byte[0]), Entry.class);
                if (entry.operatorLimitBytes() != null && entry.jobKey() != null) found.put(name, entry);
            }
        } catch (IOException e) {
            Log.warn(Causes.of(e));
        }
        earlier = found;
        return found;
    }

    /** The limit that an operator gave this job under another run id, or null. */
    @Nullable
    Long operatorLimitBytes(Run run) {
        return limitsByJob().values().stream()
                .filter(entry -> Objects.equals(entry.jobKey(), run.jobKey()))
                .findFirst()
                .map(Entry::operatorLimitBytes)
                .orElse(null);
    }

    void keepOnly(Set<String> runIds) {
        try {
            for (String name : store.names())
                if (!runIds.contains(name) && !limitsByJob().containsKey(name)) store.delete(name);
        } catch (IOException e) {
            Log.warn(Causes.of(e));
        }
    }
}
