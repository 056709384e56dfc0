package org.slotwarden.daemon.fix;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static org.slotwarden.protocol.text.Sizes.MIB;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.reserve.ServiceSpike;
import org.slotwarden.daemon.files.JsonFile;
import org.slotwarden.daemon.node.NodeAccess;
import org.slotwarden.daemon.runtime.Lane;
import org.slotwarden.daemon.watch.Snapshot;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Sizes;

/** Caps a service's memory through systemd, sets the cap again after each boot, and removes it. Use from the changes lane. */
public final class ServiceCaps implements Fixes {
    private static final long CHECK_MILLIS = 300_000;
    private static final int MAX_CAPS = 16;

    /**
     * @param before the unit's own limit in this boot
     * @param problem why the cap is not in force, or null
     * @param confirmed whether the cap was ever seen to take effect. Only such a cap is set again after a boot
     * @param consequence what happens when the service reaches the cap
     */
    @RecordBuilder
    public record Cap(
            String unit,
            long bytes,
            Limit before,
            String bootId,
            @Nullable String problem,
            @Nullable Boolean confirmed,
            @Nullable String consequence)
            implements ServiceCapsCapBuilder.With {
        /** A cap stored in format 1 may lack {@code confirmed}. */
        boolean tookEffect() {
            return confirmed != null ? confirmed : problem == null;
        }
    }

    private final NodeAccess node;
    private final JsonFile<Cap[]> file;
    private volatile List<Cap> caps;

    public ServiceCaps(NodeAccess node) {
        this.node = node;
        file = new JsonFile<>(node.state(), "caps.json", Cap[].class);
        caps = List.of(requireNonNullElse(file.load(), new Cap[0]));
    }

    public void start(Lane changes) {
        changes.every(0, CHECK_MILLIS, () -> caps.forEach(this::check));
    }

    /** Safe for any thread, as is {@link #findings}. */
    public Map<String, Long> bytesByUnit() {
        return caps.stream().filter(cap -> cap.problem() == null).collect(toMap(Cap::unit, Cap::bytes));
    }

    public List<Finding> findings() {
        return caps.stream()
                .map(cap -> FindingKind.NODE_SERVICE_CAPPED
                        .of(
                                cap.problem() == null ? Severity.ADVICE : Severity.WARNING,
                                cap.problem() == null
                                        ? cap.unit() + " is capped at " + Sizes.mib(cap.bytes()) + "."
                                                + (cap.consequence() == null
                                                        ? ""
                                                        : " If it needs more, " + cap.consequence())
                                        : "The cap of " + Sizes.mib(cap.bytes()) + " on " + cap.unit()
                                                + " is not in force: " + cap.problem() + ".",
                                null,
                                new Evidence()
                                        .with(Finding.ABOUT, cap.unit())
                                        .with("capBytes", cap.bytes())
                                        .build())
                        .offering("Remove the cap", cap.unit()))
                .toList();
    }

    @Override
    public Map<FindingKind, Preparer> preparers() {
        return Map.of(FindingKind.ACTION_CAP_SERVICE, this::cap, FindingKind.ACTION_UNCAP_SERVICE, this::uncap);
    }

    private Prepared cap(Fix fix, Snapshot now) throws IOException {
        String unit = requireNonNullElse(fix.target(), "");
        String size =
                requireNonNullElse(fix.knobs(), Map.<String, String>of()).getOrDefault(ServiceSpike.MEMORY_MAX, "");
        if (!ServiceSpike.mayBeCapped(unit))
            throw new BadInputException("\"" + unit
                    + "\" cannot be capped: it must be a .service, and not that of HTCondor, SSH or Slotwarden");
        String duty = node.source().whyJobsDependOn(unit);
        if (duty != null) throw new BadInputException(unit + " cannot be capped: it " + duty);
        if (!size.matches("[1-9]\\d{1,7}M"))
            throw new BadInputException("MemoryMax must be in MiB, such as 2048M, not \"" + size + "\"");
        long bytes = Long.parseLong(size.replace("M", "")) * MIB;
        long usedBytes = node.source().services(now.node().slots()).stream()
                .filter(service -> service.name().equals(unit))
                .findFirst()
                .orElseThrow(() -> new BadInputException(unit + " is not running, or holds next to no memory"))
                .usedBytes();
        Cap earlier = find(unit);
        if (earlier == null && caps.size() >= MAX_CAPS)
            throw new BadInputException("this node has " + MAX_CAPS + " caps already");
        Limit before = earlier != null && earlier.problem() == null
                ? earlier.before()
                : node.repairer().serviceLimit(unit);
        if (before.bytes() <= bytes)
            throw new BadInputException(unit + " has a limit of " + Sizes.mib(before.bytes()) + " already");
        String consequence = node.repairer().oomPolicy(unit).consequence();
        return new Prepared(
                new FixPlan(
                        List.of("Set MemoryMax of " + unit + " to " + Sizes.mib(bytes)
                                + " through systemd, now and after each boot."),
                        List.of(
                                usedBytes > bytes
                                        ? "It holds " + Sizes.mib(usedBytes)
                                                + " now, which is over the cap. Unless it can swap, this happens at once: "
                                                + consequence
                                        : "It holds " + Sizes.mib(usedBytes) + " now. If it reaches the cap, "
                                                + consequence)),
                now.findingFor(fix),
                new Evidence().with("unit", unit).with("capBytes", bytes).build(),
                (actor, reason) -> {
                    set(
                            new Cap(
                                    unit,
                                    bytes,
                                    before,
                                    bootId(),
                                    "it was never seen to take effect",
                                    false,
                                    consequence),
                            earlier);
                    return "Capped " + unit + " at " + Sizes.mib(bytes) + ".";
                });
    }

    /** Stores the cap before setting it, so that it can always be undone. A cap that fails is rolled back. */
    private void set(Cap cap, @Nullable Cap earlier) throws IOException {
        store(cap.unit(), cap);
        Limit limit = new Limit(cap.bytes());
        try {
            node.repairer().limitService(cap.unit(), limit);
        } catch (IOException e) {
            if (node.repairer().serviceLimit(cap.unit()).equals(limit))
                node.repairer()
                        .limitService(
                                cap.unit(),
                                earlier != null && earlier.problem() == null
                                        ? new Limit(earlier.bytes())
                                        : cap.before());
            store(cap.unit(), earlier);
            throw e;
        }
        store(cap.unit(), cap.withProblem(null).withConfirmed(true));
    }

    private Prepared uncap(Fix fix, Snapshot now) throws IOException {
        Cap cap = find(requireNonNullElse(fix.target(), ""));
        if (cap == null) throw new BadInputException("Slotwarden has no cap on " + fix.target());
        // If someone else has set a limit since, leave that limit alone.
        boolean ours = node.repairer().serviceLimit(cap.unit()).bytes() == cap.bytes();
        String back = cap.before().finite()
                ? "its own limit of " + Sizes.mib(cap.before().bytes())
                : "no limit";
        return new Prepared(
                List.of(
                        ours
                                ? "Put " + cap.unit() + " back to " + back + "."
                                : "Forget the cap on " + cap.unit() + ", and leave the limit that it has now."),
                ours ? List.of("It can then take memory that HTCondor has handed to jobs.") : List.of(),
                now.findingFor(fix),
                (actor, reason) -> {
                    if (ours) node.repairer().limitService(cap.unit(), cap.before());
                    store(cap.unit(), null);
                    return "Removed the cap on " + cap.unit() + ".";
                });
    }

    private void check(Cap cap) {
        Cap known = cap.withConfirmed(cap.tookEffect());
        Cap seen;
        try {
            seen = checked(known);
        } catch (IOException e) {
            seen = known.withProblem(Causes.of(e));
        }
        try {
            if (!seen.equals(cap)) store(cap.unit(), seen);
        } catch (IOException e) {
            // A full disk has a finding of its own, and the next check tries again.
        }
    }

    /** Sets the cap again after a boot, and returns the cap's current state. */
    private Cap checked(Cap cap) throws IOException {
        Limit limit = node.repairer().serviceLimit(cap.unit());
        Cap now = cap.withBootId(bootId())
                .withConsequence(node.repairer().oomPolicy(cap.unit()).consequence());
        if (limit.bytes() == cap.bytes()) return now.withProblem(null).withConfirmed(true);
        if (!cap.tookEffect()) return now.withProblem("it was never seen to take effect");
        if (cap.bootId().equals(bootId()) || limit.bytes() < cap.bytes())
            return now.withProblem(
                    "it has " + (limit.finite() ? "a limit of " + Sizes.mib(limit.bytes()) : "no limit"));
        String duty = node.source().whyJobsDependOn(cap.unit());
        if (duty != null) return cap.withProblem("it " + duty);
        node.repairer().limitService(cap.unit(), new Limit(cap.bytes()));
        return now.withBefore(limit).withProblem(null);
    }

    private void store(String unit, @Nullable Cap cap) throws IOException {
        List<Cap> next = Stream.concat(
                        caps.stream().filter(other -> !other.unit().equals(unit)), Stream.ofNullable(cap))
                .toList();
        file.save(next.toArray(Cap[]::new));
        caps = next;
    }

    private @Nullable Cap find(String unit) {
        return caps.stream().filter(cap -> cap.unit().equals(unit)).findFirst().orElse(null);
    }

    private String bootId() {
        return node.source().facts().bootId();
    }
}
