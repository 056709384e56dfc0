package org.slotwarden.app.view.policy;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.rollout.Rollout;
import org.slotwarden.app.rollout.Step;
import org.slotwarden.app.view.common.Times;
import org.slotwarden.app.view.table.Column;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.styles.Tone;

/**
 * A rollout, or one node of it.
 *
 * @param node empty for the rollout itself
 * @param policy which policy the node is on; for the rollout itself, how many nodes are on each
 */
public record RolloutRow(
        String rollout, String node, String name, String policy, String revision, Tone tone, String state) {
    static final List<Column<RolloutRow>> COLUMNS = List.of(
            Column.text("Rollout", 300, RolloutRow::name).stretching(),
            Column.text("Policy", 200, RolloutRow::policy),
            Column.text("Revision", 84, RolloutRow::revision),
            Column.text("State", 330, RolloutRow::state).toned(RolloutRow::tone).stretching());

    static RolloutRow of(Rollout rollout, long nowMillis) {
        return new RolloutRow(
                rollout.id(),
                "",
                Times.brief(rollout.startedMillis(), nowMillis) + "  " + rollout.title(),
                rollout.tallyInWords(),
                "",
                toneOf(rollout, rollout.finished() ? Tone.MUTED : Tone.PLAIN),
                rollout.describe(nowMillis));
    }

    static Tone toneOf(Rollout rollout, Tone otherwise) {
        return rollout.cause() != null ? Tone.CRITICAL : rollout.shortfall() != null ? Tone.WARNING : otherwise;
    }

    /** @param node null if the step's node is not in this console's fleet */
    static RolloutRow of(Rollout rollout, Step step, @Nullable NodeState node) {
        boolean open = !rollout.finished()
                && step.is(Step.State.PENDING, Step.State.SENT, Step.State.SOAKING, Step.State.REVERTING);
        String blocked = !open ? null : node == null ? "not in this console's fleet" : node.whyReadOnly();
        Long now = node == null ? null : node.policyRevision();
        int holds = step.watch() == null ? 0 : step.watch().holds();
        return new RolloutRow(
                rollout.id(),
                step.node(),
                step.fix() == null
                        ? step.node()
                        : step.node() + " · "
                                + SimilarNodesList.value(step.fix().remedy().fix()),
                step.policy(),
                step.fix() != null
                        ? ""
                        : now == null
                                ? "?"
                                : now == step.fromRevision() ? now.toString() : step.fromRevision() + " → " + now,
                blocked != null || step.note() != null
                        ? Tone.WARNING
                        : step.is(Step.State.CHANGED, Step.State.SAME, Step.State.REVERTED) && !step.draining()
                                ? Tone.MUTED
                                : Tone.PLAIN,
                (rollout.finished() && step.is(Step.State.PENDING) ? "Not reached" : step.describe())
                        + (blocked == null ? "" : ": " + blocked)
                        + (holds == 0 ? "" : "; " + Amounts.count(holds, "job") + " held, requeued or killed since"));
    }
}
