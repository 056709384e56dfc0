package org.slotwarden.daemon.enforce;

import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.enforce.SavedRun;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;

/** A file for each run that a later agent must know of, named by the run's id. */
record RunRecords(FileStore store) {
    Map<String, SavedRun> load() {
        Map<String, SavedRun> found = new TreeMap<>();
        try {
            for (String name : store.names()) {
                try {
                    SavedRun run = Wire.read(store.read(name).orElse(new byte[0]), SavedRun.class);
                    if (run.original() != null && run.original().memory() == null)
                        throw new IOException("it has no memory limit");
                    found.put(name, run);
                } catch (IOException e) {
                    Log.warn("the record of run " + name + " is unreadable: " + Causes.of(e));
                    store.delete(name);
                }
            }
        } catch (IOException e) {
            Log.warn(Causes.of(e));
        }
        return found;
    }

    /** @param run null to delete the record */
    void save(String runId, @Nullable SavedRun run) throws IOException {
        if (run == null) store.delete(runId);
        else store.replace(runId, Wire.line(run));
    }
}
