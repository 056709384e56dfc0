package org.slotwarden.simulator.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.slotwarden.core.condor.NoticeConfig;
import org.slotwarden.core.pool.PoolState;

/** The collector of a simulated pool. Keeps the last ad that each startd sent. */
public final class ModelCollector {
    private final Map<String, PoolState.Node> ads = new ConcurrentHashMap<>();
    private final AtomicLong queries = new AtomicLong();
    private volatile boolean down;

    /** Stores a startd's ad. Any user who may write to the pool can send one too. */
    public void update(ObjectNode ad) {
        PoolState.Node node = NoticeConfig.read(ad);
        ads.put(node.machine(), node);
    }

    public void setDown(boolean down) {
        this.down = down;
    }

    public long queries() {
        return queries.get();
    }

    PoolState read() throws IOException {
        queries.incrementAndGet();
        if (down) throw new IOException("condor_status: no answer in 20 s");
        PoolState.Builder pool = new PoolState.Builder();
        ads.values().forEach(pool::add);
        return pool.build();
    }
}
