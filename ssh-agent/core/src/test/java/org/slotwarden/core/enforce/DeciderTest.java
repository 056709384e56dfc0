package org.slotwarden.core.enforce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.SwapRule;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.core.sample.SlotMemory;

class DeciderTest {
    @Test
    void aJobThatCannotBearARequeueIsPassedOver() {
        Terms terms = new Terms(Mode.HARD, GIB, 0, SwapRule.COUNT);
        List<LimitCheck> runs = List.of(
                new LimitCheck("once", terms, 500 * MIB, 0, 5, false, Route.STARTD),
                new LimitCheck("young", terms, 500 * MIB, 0, 60, true, Route.STARTD),
                new LimitCheck("old", terms, 500 * MIB, 0, 600, true, Route.STARTD));
        assertThat(Decider.decide(runs, new Decider.NodeState(true, false, 10, 10, true), REQUEUEING)
                        .decisions())
                .containsExactly(new Decision("young", Decision.Cause.NODE_SHORT));
    }

    private static final Policy REQUEUEING = PolicyJson.parse("{\"requeueWhenShort\":true}".getBytes(UTF_8), "test");
    private static final Decider.NodeState ROOMY = new Decider.NodeState(false, false, 10, 10, true);
    private static final Decider.NodeState SHORT = new Decider.NodeState(true, false, 10, 10, true);

    private static LimitCheck run(String id, Mode mode, long usedMiB, long workSeconds) {
        return new LimitCheck(
                id, new Terms(mode, 100 * MIB, 0, SwapRule.COUNT), usedMiB * MIB, 0, workSeconds, true, Route.STARTD);
    }

    private static List<Decision> decide(Decider.NodeState node, Policy policy, LimitCheck... runs) {
        return Decider.decide(List.of(runs), node, policy).decisions();
    }

    @Test
    void eachModeTreatsAnOverrunItsOwnWay() {
        assertThat(decide(
                        ROOMY,
                        Policy.DEFAULT,
                        run("hard", Mode.HARD, 103, 0),
                        run("at", Mode.HARD, 100, 0),
                        run("soft", Mode.SOFT, 900, 0),
                        run("seen", Mode.OBSERVE, 101, 0)))
                .containsExactlyInAnyOrder(
                        new Decision("hard", Decision.Cause.OVER_LIMIT), new Decision("seen", Decision.Cause.DRY_RUN));
    }

    @Test
    void aShortNodeLosesTheFurthestOverAndThenWaits() {
        LimitCheck[] runs = {
            run("near", Mode.SOFT, 150, 0), run("far", Mode.SOFT, 300, 0), run("within", Mode.SOFT, 99, 0)
        };
        assertThat(decide(SHORT, REQUEUEING, runs)).containsExactly(new Decision("far", Decision.Cause.FURTHEST_OVER));
        assertThat(decide(new Decider.NodeState(true, true, 10, 10, true), REQUEUEING, runs))
                .isEmpty();
    }

    @Test
    void requeueingIsOptInAndTakesTheLeastWorkThatFreesSomething() {
        LimitCheck[] runs = {
            run("old", Mode.SOFT, 90, 500), run("young", Mode.SOFT, 90, 50), run("tiny", Mode.SOFT, 1, 1)
        };
        assertThat(decide(SHORT, Policy.DEFAULT, runs)).isEmpty();
        assertThat(decide(SHORT, REQUEUEING, runs)).containsExactly(new Decision("young", Decision.Cause.NODE_SHORT));
    }

    @Test
    void theCapLetsTheWorstThroughAndSaysSo() {
        assertThat(Decider.decide(
                        List.of(run("a", Mode.HARD, 110, 0), run("b", Mode.HARD, 120, 0)),
                        new Decider.NodeState(false, false, 1, 1, true),
                        Policy.DEFAULT))
                .isEqualTo(new Decider.Outcome(List.of(new Decision("b", Decision.Cause.OVER_LIMIT)), true));
    }

    @Property(seed = "1", tries = 2000)
    void aJobWithinItsLimitIsNeverChosenWhileOneIsOver(@ForAll long seed) {
        Random random = new Random(seed);
        List<LimitCheck> runs = IntStream.range(0, 1 + random.nextInt(5))
                .mapToObj(i -> run(
                        "" + i, List.of(Mode.values()).get(random.nextInt(3)), random.nextInt(130), random.nextInt(9)))
                .toList();
        for (Decision decision : Decider.decide(
                        runs,
                        new Decider.NodeState(
                                random.nextBoolean(), random.nextBoolean(), random.nextInt(3), random.nextInt(3), true),
                        REQUEUEING)
                .decisions()) {
            LimitCheck chosen = runs.get(Integer.parseInt(decision.runId()));
            assertThat(chosen.over()).isEqualTo(runs.stream().anyMatch(LimitCheck::over));
            assertThat(chosen.terms().mode() == Mode.OBSERVE).isEqualTo(decision.cause() == Decision.Cause.DRY_RUN);
        }
    }

    @Property(seed = "2", tries = 2000)
    void theCeilingNeverDropsToTheChargeNorBelowTheLimit(@ForAll long seed) {
        Random random = new Random(seed);
        long limit = random.nextInt(4000) * MIB;
        long used = random.nextInt(5000) * MIB;
        long cache = random.nextInt(5000) * MIB;
        long current = random.nextBoolean() ? Long.MAX_VALUE : used + cache + random.nextInt(3000) * MIB;
        long next = Ceiling.next(
                current, limit, new SlotMemory(used, 0L, cache, 0L, 0L, 0L, used + cache, cache, 0, 0, 0, 0), 64 * MIB);
        assertThat(next)
                .isGreaterThanOrEqualTo(Math.min(current, used + cache + 32 * MIB))
                .isGreaterThanOrEqualTo(limit + 32 * MIB)
                .isLessThan(Long.MAX_VALUE);
    }

    @Test
    void kernelMemoryDoesNotRaiseTheCeiling() {
        SlotMemory pageTables = new SlotMemory(MIB, 0L, 0L, 0L, 318 * MIB, 0L, 319 * MIB, 0L, 0, 0, 0, 0);
        assertThat(Ceiling.next(320 * MIB, 256 * MIB, pageTables, 64 * MIB)).isEqualTo(320 * MIB);
    }

    @Test
    void theOwnerIsGivenOnlyFiguresThatWereMeasured() {
        LimitCheck standing = new LimitCheck(
                "r", new Terms(Mode.HARD, 2 * GIB, 0, SwapRule.COUNT), 2310 * MIB, 0, 0, true, Route.STARTD);
        assertThat(HoldReasons.overLimit(standing, SlotMemory.UNKNOWN, null, false))
                .isEqualTo(
                        "Used 2,310 MiB of its own memory (page cache not counted); the limit is 2,048 MiB. It was stopped there, so it may need more than that.");
    }

    @Test
    void aWriterBetweenTwoBurstsFitsOnlyUnderALimitThatLeavesItRoom() {
        SlotMemory drained = new SlotMemory(121 * MIB, 0L, 5 * MIB, 0L, MIB, 0L, 127 * MIB, 5 * MIB, 0, 0, 0, 0);
        assertThat(Ceiling.fitsUnder(128 * MIB, drained, 0)).isTrue();
        assertThat(Ceiling.fitsUnder(128 * MIB, drained, 12 * MIB)).isFalse();
        assertThat(Ceiling.fitsUnder(256 * MIB, drained, 200 * MIB)).isTrue();
    }
}
