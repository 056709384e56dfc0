package org.slotwarden.daemon.history;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.protocol.model.Frame;
import org.slotwarden.protocol.model.NodeMemory;
import org.slotwarden.protocol.text.Sizes;

/** A {@link Frame} in twenty bytes a run, since minutes of them are kept in memory. */
final class PackedFrame {
    static final int FIGURES = 5;
    static final int PEAK = 4;

    final long atMillis;
    final List<String> runIds;
    private final int[] figures;
    private final NodeMemory memory;
    private final @Nullable Long outsideBytes;
    private final Map<String, Long> servicesMiB;
    private final @Nullable Long heldJobs;

    /** @param before the previous frame, whose list of run ids is shared if equal, as it nearly always is */
    PackedFrame(
            long atMillis,
            NodeMemory memory,
            List<Run> runs,
            @Nullable Long outsideBytes,
            Map<String, Long> servicesMiB,
            @Nullable Long heldJobs,
            @Nullable PackedFrame before) {
        this.heldJobs = heldJobs;
        this.atMillis = atMillis;
        this.memory = memory;
        this.outsideBytes = outsideBytes;
        this.servicesMiB = servicesMiB;
        List<String> ids = runs.stream().map(Run::id).toList();
        runIds = before != null && before.runIds.equals(ids) ? before.runIds : ids;
        figures = new int[runs.size() * FIGURES];
        int at = 0;
        for (Run run : runs) {
            SlotMemory own = run.shownMemory();
            figures[at++] = mib(own.privateBytes());
            figures[at++] = own.sharedBytes() == null ? -1 : mib(own.sharedBytes() + own.lockedBytes());
            figures[at++] = mib(own.swapBytes());
            figures[at++] = mib(own.cacheBytes());
            figures[at++] = mib(run.judgedBytes());
        }
    }

    private static int mib(@Nullable Long bytes) {
        return bytes == null ? -1 : (int) Sizes.wholeMiB(bytes);
    }

    int[] figures(int run) {
        return Arrays.copyOfRange(figures, run * FIGURES, (run + 1) * FIGURES);
    }

    Frame frame() {
        Map<String, int[]> runs = new LinkedHashMap<>();
        for (int i = 0; i < runIds.size(); i++) runs.put(runIds.get(i), figures(i));
        return frame(runs);
    }

    Frame frame(Map<String, int[]> runs) {
        Map<String, List<Integer>> lists = new LinkedHashMap<>();
        runs.forEach((id, own) -> lists.put(id, Arrays.stream(own).boxed().toList()));
        return new Frame(
                atMillis,
                memory.availableBytes() == null ? null : memory.availableBytes() / MIB,
                outsideBytes == null ? null : outsideBytes / MIB,
                memory.pressurePercent(),
                servicesMiB,
                lists,
                heldJobs);
    }
}
