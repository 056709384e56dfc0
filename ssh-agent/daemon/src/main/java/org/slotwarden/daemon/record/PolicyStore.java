package org.slotwarden.daemon.record;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.daemon.store.Store;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;

/** The policy in force, and its file. */
public final class PolicyStore {
    static final String FILE = "policy-state.json";
    private static final int FORMAT = 1;

    private record Stored(int format, long revision, JsonNode policy, List<StoredSpared> spared) {}

    private record StoredSpared(JsonNode policy, List<String> runIds) {}

    private final Store store;
    private volatile PolicyInForce current = PolicyInForce.INITIAL;
    private volatile @Nullable String problem;

    /** A file that cannot be read leaves the agent observing, and is kept beside the new one. */
    public PolicyStore(Store store) {
        this.store = store;
        try {
            Optional<byte[]> bytes = store.read(FILE);
            if (bytes.isPresent()) current = decode(Wire.read(bytes.get(), Stored.class));
        } catch (IOException | BadInputException e) {
            problem = FILE + ": " + Causes.of(e);
        }
    }

    private static PolicyInForce decode(Stored stored) throws IOException {
        if (stored.format() != FORMAT) throw new IOException("format " + stored.format() + " needs a newer agent");
        return new PolicyInForce(
                stored.revision(),
                PolicyJson.change(Policy.DEFAULT, stored.policy()),
                stored.spared().stream()
                        .map(spared -> new PolicyInForce.Spared(
                                PolicyJson.change(Policy.DEFAULT, spared.policy()), Set.copyOf(spared.runIds())))
                        .toList());
    }

    public PolicyInForce current() {
        return current;
    }

    /** Why the stored policy is not in force, or null. */
    public @Nullable String problem() {
        return problem;
    }

    /** The policy is in force only once it is on disk. */
    public void save(PolicyInForce next) throws IOException {
        Optional<byte[]> unreadable = problem == null ? Optional.empty() : store.read(FILE);
        if (unreadable.isPresent()) store.replace(FILE + ".damaged", unreadable.get());
        store.replace(
                FILE,
                Wire.line(new Stored(
                        FORMAT,
                        next.revision(),
                        PolicyJson.write(next.policy()),
                        next.spared().stream()
                                .map(spared -> new StoredSpared(
                                        PolicyJson.write(spared.policy()), List.copyOf(spared.runIds())))
                                .toList())));
        current = next;
        problem = null;
    }
}
