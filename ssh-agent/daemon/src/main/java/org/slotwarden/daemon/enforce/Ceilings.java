package org.slotwarden.daemon.enforce;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.enforce.Ceiling;
import org.slotwarden.core.policy.SwapRule;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.sample.SampleSource;
import org.slotwarden.daemon.act.Actuator;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** Puts our ceiling in the place of HTCondor's limit, and moves it. Moves touch no disk. */
final class Ceilings {
    /** HTCondor writes its limits just after it moves the job in, and we may have come between the two. */
    private static final long SETTLING_MILLIS = 3000;

    private final SampleSource source;
    private final Actuator actuator;
    private final RunLedger ledger;
    private final int cpus;

    Ceilings(SampleSource source, Actuator actuator, RunLedger ledger) {
        this.source = source;
        this.actuator = actuator;
        this.ledger = ledger;
        cpus = source.facts().cpus();
    }

    long marginBytes(Terms terms) {
        return Ceiling.marginBytes(terms.limitBytes(), cpus);
    }

    boolean settling(Ward ward, long nowMillis) {
        return nowMillis - ward.firstSeenMillis < SETTLING_MILLIS;
    }

    void keep(Ward ward, Terms terms, long allowedBytes, long nowMillis) throws IOException {
        if (ward.original == null || ward.limitsInDoubt || settling(ward, nowMillis)) learnOriginal(ward);
        KernelLimits original = requireNonNull(ward.original);
        KernelLimits now = ward.written;
        long ceiling = Ceiling.next(
                requireNonNull(now.memory()).bytes(),
                allowedBytes + requireNonNullElse(ward.run.inheritedBytes(), 0L),
                ward.memory,
                marginBytes(terms));
        boolean forbid = terms.swap() == SwapRule.FORBID;
        KernelLimits next = new KernelLimits(
                new Limit(ceiling),
                forbid && now.swap() != null ? new Limit(0) : original.swap(),
                withSwap(ward, ceiling, forbid),
                null);
        if (Objects.equals(next.memory(), now.memory())
                && Objects.equals(next.swap(), now.swap())
                && Objects.equals(next.memoryAndSwap(), now.memoryAndSwap())) return;
        // If this fails halfway, what the kernel then has is ours and must not be taken for HTCondor's.
        try {
            actuator.setLimits(
                    ward.cgroup,
                    new KernelLimits(
                            next.memory(),
                            changed(next.swap(), now.swap()),
                            changed(next.memoryAndSwap(), now.memoryAndSwap()),
                            null));
            ward.written = next;
        } catch (IOException e) {
            KernelLimits actual = source.limits(ward.cgroup);
            if (actual.memory() != null) ward.written = actual;
            throw e;
        }
    }

    /** v1 limits memory + swap as one, so that limit must move with the ceiling and leave the same room for swap. */
    private static @Nullable Limit withSwap(Ward ward, long ceiling, boolean forbid) {
        KernelLimits original = requireNonNull(ward.original);
        Limit sum = original.memoryAndSwap();
        if (sum == null || ceiling == Long.MAX_VALUE) return sum;
        if (forbid) return new Limit(ceiling + (requireNonNullElse(ward.memory.swapBytes(), 0L) + MIB - 1) / MIB * MIB);
        return sum.finite()
                ? new Limit(ceiling
                        + Math.max(
                                0,
                                sum.bytes() - requireNonNull(original.memory()).bytes()))
                : sum;
    }

    /** Whatever limit we did not write ourselves is the one to put back. It is recorded before we replace it. */
    private void learnOriginal(Ward ward) throws IOException {
        KernelLimits now = source.limits(ward.cgroup);
        if (now.memory() == null) throw new IOException("its memory limit cannot be read");
        KernelLimits before = ward.original;
        KernelLimits original = before == null
                ? new KernelLimits(now.memory(), now.swap(), now.memoryAndSwap(), null)
                : new KernelLimits(
                        Objects.equals(now.memory(), ward.written.memory()) ? before.memory() : now.memory(),
                        Objects.equals(now.swap(), ward.written.swap()) ? before.swap() : now.swap(),
                        Objects.equals(now.memoryAndSwap(), ward.written.memoryAndSwap())
                                ? before.memoryAndSwap()
                                : now.memoryAndSwap(),
                        null);
        if (before == null
                || !Objects.equals(original.memory(), before.memory())
                || !Objects.equals(original.swap(), before.swap())
                || !Objects.equals(original.memoryAndSwap(), before.memoryAndSwap())) {
            ledger.save(ward.run, original, ward.operatorLimitBytes);
        }
        ward.original = original;
        ward.written = now;
        ward.limitsInDoubt = false;
    }

    private static @Nullable Limit changed(@Nullable Limit next, @Nullable Limit now) {
        return Objects.equals(next, now) ? null : next;
    }
}
