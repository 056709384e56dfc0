package org.slotwarden.core.enforce;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.overcommit.AdmissionGate;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.PageCount;
import org.slotwarden.core.sample.Room;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.wire.Request;

/** All that {@link Enforcement#step} can be told. */
public sealed interface Input {
    /**
     * What enforcement depends on, besides the runs.
     *
     * @param routeProblem why the startd would not end a job, or null
     * @param mayOomKill false where the victim of an OOM kill would leave the queue as Completed
     * @param gate null unless the node may have jobs that only safe overcommit let in
     */
    record Context(
            PolicyInForce policy,
            NodeFacts facts,
            @Nullable String routeProblem,
            boolean mayOomKill,
            @Nullable AdmissionGate gate,
            boolean stopping)
            implements Input {
        /** Compares policies by revision, which is cheaper than by content. */
        public boolean sameAs(Context other) {
            return policy.revision() == other.policy.revision()
                    && facts.bootMillis() == other.facts.bootMillis()
                    && Objects.equals(routeProblem, other.routeProblem)
                    && mayOomKill == other.mayOomKill
                    && Objects.equals(gate, other.gate)
                    && stopping == other.stopping;
        }

        public boolean enforcing() {
            return !stopping && policy.policy().enforces();
        }
    }

    /**
     * Which runs there are, and their jobs.
     *
     * @param answered whether the startd has answered since the agent started; until then, jobs outside a cgroup are missing
     */
    record Sampled(List<Run> runs, boolean answered) implements Input {}

    /**
     * Time has passed. Only a tick's readings are current, so only they can confirm a decision.
     *
     * @param room null if the node's room was not read
     * @param readings by run id
     */
    record Tick(@Nullable Room room, Map<String, Reading> readings) implements Input {}

    /** @param awaited by GlobalJobId, the hold that each job's own rules wait for */
    record RulesRead(Map<String, HoldCode> awaited) implements Input {}

    /** @param vacating the jobs that the startd is evicting, by GlobalJobId, which is also the key of {@code tolerances} */
    record JobsRead(Map<String, Tolerance> tolerances, Set<String> vacating) implements Input {}

    /** An operator's request. */
    record Requested(Request.Act act, Actor actor) implements Input {}

    /** @param problem why the effect failed, or null */
    record Outcome(
            Effect.OnRun effect, Result result, @Nullable String problem) implements Input {}

    /** What came of an effect. */
    enum Result {
        DONE,
        FAILED,
        /** The run was no longer there. */
        GONE,
        /** The effect was cancelled, or not needed. */
        SKIPPED
    }

    /** @param count null if the processes could not be read */
    record Counted(
            Effect.CountPages effect,
            long tookMillis,
            @Nullable PageCount count) implements Input {}

    /** @param limits the cgroup's limits after the attempt; null if the cgroup has gone */
    record Restored(Effect.Restore effect, @Nullable KernelLimits limits) implements Input {}
}
