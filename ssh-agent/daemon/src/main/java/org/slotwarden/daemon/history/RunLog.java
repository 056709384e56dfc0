package org.slotwarden.daemon.history;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.run.RunLedger;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.files.JsonFile;
import org.slotwarden.daemon.files.SegmentedLog;
import org.slotwarden.protocol.model.RunRecord;

/** Stores a record of each run, live runs included so that their peaks survive a restart. Only the history lane uses the disk. */
final class RunLog {
    static final int MAX_MIB = 20;
    private static final int MAX_PER_REPLY = 5000;

    private final SegmentedLog<RunRecord> file;
    private final JsonFile<RunRecord[]> liveFile;
    private final RunLedger ledger;
    private List<RunRecord> saved = List.of();

    RunLog(FileStore store) {
        file = new SegmentedLog<>(store, "runs", MAX_MIB, RunRecord.class, RunRecord::lastSeenMillis);
        liveFile = new JsonFile<>(store, "runs-live.json", RunRecord[].class);
        ledger = new RunLedger(List.of(requireNonNullElse(liveFile.load(), new RunRecord[0])));
    }

    /** Safe for any thread, as is {@link #ask}. */
    synchronized void update(Consumer<RunLedger> change) {
        change.accept(ledger);
    }

    synchronized <T> T ask(Function<RunLedger, T> question) {
        return question.apply(ledger);
    }

    /** Returns the ended runs that this call wrote. */
    List<RunRecord> write(long nowMillis) throws IOException {
        List<RunRecord> settled = ask(runs -> runs.settled(nowMillis));
        for (RunRecord record : settled) file.add(nowMillis, record);
        file.flush();
        update(runs -> runs.stored(settled));
        List<RunRecord> rest = ask(RunLedger::unstored);
        if (!rest.equals(saved)) liveFile.save(rest.toArray(RunRecord[]::new));
        saved = rest;
        return settled;
    }

    /** The last MAX_PER_REPLY matching runs, oldest first. */
    List<RunRecord> read(long fromMillis, @Nullable String job) throws IOException {
        Map<String, RunRecord> found = new LinkedHashMap<>();
        Consumer<RunRecord> take = record -> {
            if (job == null || job.equals(record.jobId()) || job.equals(record.globalJobId()))
                found.put(record.runId(), record);
            if (found.size() > MAX_PER_REPLY)
                found.remove(found.keySet().iterator().next());
        };
        each(fromMillis, take);
        return List.copyOf(found.values());
    }

    /** Passes on every run that was seen at or after the given time. */
    void each(long fromMillis, Consumer<RunRecord> take) throws IOException {
        file.read(fromMillis, Long.MAX_VALUE, record -> {
            if (record.lastSeenMillis() >= fromMillis) take.accept(record);
            return true;
        });
        ask(RunLedger::unstored).stream()
                .filter(record -> record.lastSeenMillis() >= fromMillis)
                .sorted(Comparator.comparing(record -> record.end() == null))
                .forEach(take);
    }
}
