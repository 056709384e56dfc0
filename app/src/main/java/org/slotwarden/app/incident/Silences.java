package org.slotwarden.app.incident;

import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.slotwarden.app.store.Settings;
import org.slotwarden.protocol.model.Cause;

/** Causes for which the operator has muted alerts for a while. Thread-safe. */
public final class Silences {
    private static final String PREFIX = "silence:";

    /** @param node empty for every node */
    public record Scope(Cause cause, String node) {
        private String name() {
            return PREFIX + cause.kind() + "\n" + cause.source() + "\n" + node;
        }
    }

    public record Silence(Scope scope, long untilMillis) {}

    private final Settings settings;
    private final InstantSource clock;
    private final Map<Scope, Silence> silences = new ConcurrentHashMap<>();

    public Silences(Settings settings, InstantSource clock) {
        this.settings = settings;
        this.clock = clock;
        for (Silence silence : settings.all(PREFIX, Silence.class).values()) {
            if (silence.untilMillis() > clock.millis()) silences.put(silence.scope(), silence);
            else end(silence.scope());
        }
    }

    public void begin(Scope scope, Duration time) {
        Silence silence = new Silence(scope, clock.millis() + time.toMillis());
        silences.put(scope, silence);
        settings.put(scope.name(), silence);
    }

    public void end(Scope scope) {
        silences.remove(scope);
        settings.remove(scope.name());
    }

    /** The silence in force for a cause, either on the given node or on every node. */
    public Optional<Silence> of(Cause cause, String node) {
        if (silences.isEmpty()) return Optional.empty();
        return Stream.of("", node)
                .map(where -> silences.get(new Scope(cause, where)))
                .filter(silence -> silence != null && silence.untilMillis() > clock.millis())
                .findFirst();
    }

    public boolean covers(FeedEntry entry) {
        return of(entry.cause(), entry.node()).isPresent();
    }
}
