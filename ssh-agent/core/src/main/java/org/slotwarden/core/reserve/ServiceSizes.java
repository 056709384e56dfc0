package org.slotwarden.core.reserve;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.ServiceMemory;

/** Records how long each service has spent at each size, to tell a spike from a steady need. Thread-safe. */
public final class ServiceSizes {
    private static final long WEEK_MILLIS = 7 * 86_400_000L;
    private static final long MAX_GAP_MILLIS = 300_000;
    private static final int MAX_SERVICES = 32;
    /** The ratio between size buckets: four buckets per doubling. */
    private static final double STEP = Math.pow(2, 0.25);

    /** @param millisByMiB the time spent in each size bucket, keyed by the bucket's upper bound */
    public record Service(String unit, long lastBytes, long lastMillis, Map<Long, Long> millisByMiB) {
        /** Adds the time since the last reading, unless the gap is so long that the service was not running or not watched. */
        Service upTo(long epochMillis) {
            if (epochMillis <= lastMillis || epochMillis - lastMillis > MAX_GAP_MILLIS) return this;
            Map<Long, Long> times = new TreeMap<>(millisByMiB);
            if (seenMillis() > WEEK_MILLIS) times.replaceAll((mib, millis) -> millis / 2);
            times.merge(stepMiB(lastBytes), epochMillis - lastMillis, Long::sum);
            return new Service(unit, lastBytes, epochMillis, times);
        }

        long seenMillis() {
            return millisByMiB.values().stream().mapToLong(Long::longValue).sum();
        }
    }

    private final Map<String, Service> services = new HashMap<>();

    public ServiceSizes(List<Service> stored) {
        stored.forEach(service -> services.put(service.unit(), service));
    }

    /** Call every few minutes, and whenever memory use has changed much. */
    public synchronized void add(List<ServiceMemory> now, long epochMillis) {
        for (ServiceMemory read : now) {
            if (!ServiceSpike.mayBeCapped(read.name())) continue;
            Service before = services.get(read.name());
            Map<Long, Long> times =
                    before == null ? Map.of() : before.upTo(epochMillis).millisByMiB();
            services.put(read.name(), new Service(read.name(), read.usedBytes(), epochMillis, times));
        }
        while (services.size() > MAX_SERVICES)
            services.remove(Collections.min(services.values(), Comparator.comparingLong(Service::lastMillis))
                    .unit());
    }

    private static long stepMiB(long bytes) {
        return Math.round(Math.pow(
                STEP, Math.ceil(Math.log(Math.max(64.0, (double) bytes / MIB)) / Math.log(STEP) - 1e-9)));
    }

    /** The spike of the largest service that spiked in this peak, or null. */
    public synchronized @Nullable ServiceSpike spikeIn(Outside peak, long epochMillis) {
        for (ServiceMemory holder : peak.holders()) {
            Service stored = services.get(holder.name());
            if (stored == null) continue;
            Service service = stored.upTo(epochMillis);
            long leftMillis = service.seenMillis() * 3 / 4;
            for (Map.Entry<Long, Long> size : new TreeMap<>(service.millisByMiB()).entrySet()) {
                leftMillis -= size.getValue();
                if (leftMillis > 0) continue;
                ServiceSpike spike =
                        new ServiceSpike(holder.name(), size.getKey() * MIB, holder.usedBytes(), service.seenMillis());
                // A service that is still large may have grown permanently, and a cap would kill it.
                if (service.lastBytes() <= spike.capBytes() && holder.usedBytes() >= 1.5 * spike.capBytes())
                    return spike;
                break;
            }
        }
        return null;
    }

    public synchronized List<Service> all() {
        return List.copyOf(services.values());
    }
}
