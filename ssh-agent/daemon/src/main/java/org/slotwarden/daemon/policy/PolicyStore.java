package org.slotwarden.daemon.policy;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Layers;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.protocol.model.PolicyRevision;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;

/** The policy in force, its earlier revisions, and their file. */
public final class PolicyStore {
    static final String FILE = "policy-state.json";
    private static final int FORMAT = 1;
    private static final int KEPT_REVISIONS = 20;

    private record Stored(
            int format,
            long revision,
            JsonNode policy,
            List<StoredSpared> spared,
            PolicyState.@Nullable Expiry override,
            @Nullable String fileDigest,
            @Nullable List<PolicyRevision> revisions) {}

    private record StoredSpared(JsonNode policy, List<String> runIds) {}

    /**
     * Where the policy came from.
     *
     * @param fileDigest the digest of the policy file that was last applied
     */
    public record Origin(
            PolicyState.@Nullable Expiry override, @Nullable String fileDigest) {}

    /** @param revisions oldest first; the last is the one in force */
    private record Whole(PolicyInForce inForce, Origin origin, List<PolicyRevision> revisions) {
        static Whole of(PolicyInForce inForce, Origin origin, @Nullable List<PolicyRevision> revisions) {
            return new Whole(
                    inForce,
                    origin,
                    revisions != null && !revisions.isEmpty()
                            ? revisions
                            : List.of(new PolicyRevision(
                                    inForce.revision(), PolicyJson.write(inForce.policy()), null, null, null, null)));
        }
    }

    private final FileStore store;
    private volatile Whole whole = Whole.of(PolicyInForce.INITIAL, new Origin(null, null), null);
    private volatile @Nullable String problem;

    /** If the file cannot be read, the agent only observes, and the next save keeps a copy of the damaged file. */
    public PolicyStore(FileStore store) {
        this.store = store;
        try {
            Optional<byte[]> bytes = store.read(FILE);
            if (bytes.isPresent()) whole = decode(Wire.read(bytes.get(), Stored.class));
        } catch (IOException | BadInputException e) {
            problem = FILE + ": " + Causes.of(e);
        }
    }

    private static Whole decode(Stored stored) throws IOException {
        if (stored.format() != FORMAT) throw new IOException("format " + stored.format() + " needs a newer agent");
        PolicyState.Expiry override = stored.override();
        return Whole.of(
                new PolicyInForce(
                        stored.revision(),
                        PolicyJson.read(stored.policy()),
                        stored.spared().stream()
                                .map(spared -> new PolicyInForce.Spared(
                                        PolicyJson.read(spared.policy()), Set.copyOf(spared.runIds())))
                                .toList()),
                new Origin(
                        override == null
                                ? null
                                : new PolicyState.Expiry(
                                        override.untilMillis(),
                                        override.keys(),
                                        PolicyJson.write(PolicyJson.read(override.policy()))),
                        stored.fileDigest()),
                stored.revisions());
    }

    public PolicyInForce current() {
        return whole.inForce();
    }

    /** The digest of the policy file that was last applied. */
    public @Nullable String fileDigest() {
        return whole.origin().fileDigest();
    }

    public Layers layers() {
        Whole now = whole;
        return Layers.of(now.inForce().policy(), now.origin().override());
    }

    /** Oldest first, up to the one in force. */
    public List<PolicyRevision> revisions() {
        return whole.revisions();
    }

    public PolicyState state() {
        Whole now = whole;
        return new PolicyState(
                now.inForce().revision(),
                PolicyJson.write(now.inForce().policy()),
                now.revisions().get(now.revisions().size() - 1).atMillis(),
                now.origin().override());
    }

    /** Why the stored policy is not in force, or null. */
    public @Nullable String problem() {
        return problem;
    }

    /** The policy is in force only once it is on disk. */
    public void save(PolicyInForce next, Origin origin, PolicyRevision revision) throws IOException {
        Optional<byte[]> unreadable = problem == null ? Optional.empty() : store.read(FILE);
        if (unreadable.isPresent()) store.replace(FILE + ".damaged", unreadable.get());
        List<PolicyRevision> revisions = Stream.concat(revisions().stream(), Stream.of(revision))
                .skip(Math.max(0, revisions().size() + 1 - KEPT_REVISIONS))
                .toList();
        store.replace(
                FILE,
                Wire.line(new Stored(
                        FORMAT,
                        next.revision(),
                        revision.policy(),
                        next.spared().stream()
                                .map(spared -> new StoredSpared(
                                        PolicyJson.write(spared.policy()), List.copyOf(spared.runIds())))
                                .toList(),
                        origin.override(),
                        origin.fileDigest(),
                        revisions)));
        whole = new Whole(next, origin, revisions);
        problem = null;
    }
}
