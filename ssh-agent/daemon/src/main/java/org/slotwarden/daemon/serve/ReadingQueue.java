package org.slotwarden.daemon.serve;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Set;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/**
 * One client's expensive requests. They run one at a time, so that other clients and the agent's own work wait behind at most one
 * of them. Use from the server's lane.
 */
final class ReadingQueue {
    /** The expensive requests that any client may make. */
    private static final Set<Class<?>> READINGS = Set.of(
            Request.GetReport.class,
            Request.GetIncidents.class,
            Request.GetHistory.class,
            Request.GetRuns.class,
            Request.GetPeaks.class,
            Request.GetCapacity.class,
            Request.GetSubmitRules.class,
            Request.GetJob.class,
            Request.GetAudit.class,
            Request.GetRevisions.class,
            Request.GetRestart.class,
            Request.PreviewPolicy.class,
            Request.PreviewFix.class);

    /** Kept unparsed, since requests are far larger when parsed. */
    private final Queue<byte[]> lines = new ArrayDeque<>();

    private final Session session;
    private final Load load;
    private final Lane lane;
    private boolean busy;

    ReadingQueue(Session session, Load load, Lane lane) {
        this.session = session;
        this.load = load;
        this.lane = lane;
    }

    /** Queues the request and returns true if it is one of the {@link #READINGS}. */
    boolean offer(Request request, byte[] line) {
        if (!READINGS.contains(request.getClass())) return false;
        lines.add(line);
        next();
        return true;
    }

    /** Starts the next request if the client has room for the reply. Refuses the requests of a disconnected client. */
    void next() {
        while (!lines.isEmpty() && (session.gone() || !(busy || session.congested()))) {
            byte[] line = lines.remove();
            if (session.gone() || !load.beginReading()) {
                session.refuse(line, new IOException("the agent is busy with other requests; try again"));
                continue;
            }
            busy = true;
            try {
                session.start(Wire.request(line), line.length, () -> lane.execute(this::ended));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private void ended() {
        load.endReading();
        busy = false;
        next();
    }
}
