package org.slotwarden.core.enforce;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.overcommit.AdmissionGate;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;

/** One call of {@link Enforcement#step}: the node's next state and the effects, while they are being worked out. */
final class Step {

    /** The startd evaluates its policy five seconds after a reconfig, unless another reconfig comes first. */
    private static final long LEAST_SPACING_MILLIS = 6000;

    private static final long SPACING_MILLIS = 15_000;
    private static final long FREEING_MILLIS = 1500;

    final Now now;
    final Input.Context context;
    final NodeRoom room;
    final List<RunState> runs;
    Admission admission;
    long shortSinceMillis;

    private final EnforcementState before;
    private final List<Effect> effects = new ArrayList<>();
    private EndingBudget budget;
    private long freedByMillis;
    private boolean capped;
    private long callOffs;
    private Effect.@Nullable RequestEnds requested;

    Step(EnforcementState before, Input input, Now now) {
        this.before = before;
        this.now = now;
        context = input instanceof Input.Context changed ? changed : before.context();
        if (input instanceof Input.Tick tick && tick.room() != null)
            room = NodeRoom.of(
                    tick.room(),
                    policy(),
                    millis(),
                    context.gate() == null ? 1 : before.runs().size());
        else room = input instanceof Input.Context ? NodeRoom.UNREAD : before.room();
        runs = new ArrayList<>(before.runs());
        budget = before.budget();
        freedByMillis = before.freedByMillis();
        admission = before.admission();
        shortSinceMillis = before.shortSinceMillis();
        capped = before.capped();
        callOffs = before.callOffs();
        requested = before.requested();
    }

    long millis() {
        return now.steadyMillis();
    }

    Policy policy() {
        return context.policy().policy();
    }

    EnforcementState before() {
        return before;
    }

    Claims claims() {
        AdmissionGate gate = context.gate();
        return Claims.of(
                runs,
                gate,
                gate != null
                        && Math.max(
                                        admission.check().mostBytes(),
                                        admission.check().earlierBytes())
                                > gate.baseBytes());
    }

    /** Changes one run. Returns false if no run has this id. */
    boolean update(String runId, UnaryOperator<RunState> change) {
        for (int i = 0; i < runs.size(); i++) {
            if (!runs.get(i).run().id().equals(runId)) continue;
            runs.set(i, change.apply(runs.get(i)));
            return true;
        }
        return false;
    }

    RunState judged(RunState run) {
        return run.judged(run.measured().reading(), context, millis());
    }

    void emit(Effect effect) {
        effects.add(effect);
    }

    Effect.Audit audit(RunState state, FindingKind kind, String summary, @Nullable Actor actor) {
        // An action that an operator asked for is only advice, where the kind allows that severity.
        Severity severity = actor != null && kind.severities().contains(Severity.ADVICE)
                ? Severity.ADVICE
                : kind.severities().get(0);
        return audit(state, kind, severity, summary, actor);
    }

    Effect.Audit audit(RunState state, FindingKind kind, Severity severity, String summary, @Nullable Actor actor) {
        LimitCheck check = state.worstCheck(context, now);
        Evidence evidence = new Evidence()
                .with("usedBytes", check == null ? null : check.judgedBytes())
                .with("limitBytes", check == null ? null : check.terms().limitBytes())
                .with("cacheBytes", state.measured().memory().cacheBytes())
                .with("approximate", state.run().estimate() == null ? null : true);
        return new Effect.Audit(state.run().finding(kind, severity, summary, null, evidence.build()), actor);
    }

    void record(RunState state, FindingKind kind, String summary, @Nullable Actor actor) {
        emit(audit(state, kind, summary, actor));
    }

    /** @param what such as "freeze" */
    void recordFailure(RunState state, String what, Input.Outcome outcome, @Nullable Actor actor) {
        String summary = "Could not " + what + " " + state.run().name() + ": " + outcome.problem() + ".";
        record(state, FindingKind.ACTION_FAILED, summary, actor);
        if (actor != null) emit(new Effect.Refuse(summary, false));
    }

    /** @param ending whether memory is about to come free */
    Decider.NodeState nodeState(Policy policy, boolean ending) {
        return new Decider.NodeState(
                NodeRoom.of(room.room(), policy, 0, 1).isShort(),
                ending,
                endingsLeft(EndingBudget.Account.OVERRUN, policy),
                endingsLeft(EndingBudget.Account.RELIEF, policy),
                context.routeProblem() == null);
    }

    /** Endings that await confirmation already count against the budget. */
    private int endingsLeft(EndingBudget.Account account, Policy policy) {
        int left = budget.left(account, policy, millis());
        for (RunState run : runs) {
            if (!(run.phase() instanceof Phase.Confirming confirming)) continue;
            LimitCheck check = run.check(context, now);
            if (EndingBudget.Account.of(confirming.cause(), check == null ? Route.STARTD : check.route()) == account)
                left--;
        }
        return left;
    }

    void spend(EndingBudget.Account account, @Nullable String owner) {
        budget = budget.plus(new EndingBudget.Spent(millis(), account, owner));
    }

    void callOff(EndRequest request) {
        if (request.forStartd()) callOffs++;
    }

    void setCapped(boolean on) {
        capped = on;
    }

    boolean freeing() {
        return millis() < freedByMillis;
    }

    /** The last of a job's memory comes free a moment after its processes have gone. */
    void expectMemoryFreed() {
        freedByMillis = millis() + FREEING_MILLIS;
    }

    long holdTimeoutMillis() {
        return policy().holdTimeoutSeconds() * 1000L;
    }

    @SuppressWarnings(
            "ReferenceEquality") // Most steps leave most runs as they are, and comparing them would cost more.
    void saveChanged() {
        for (int i = 0; i < runs.size(); i++) {
            RunState run = runs.get(i);
            if ((i < before.runs().size() && run == before.runs().get(i)) || run.phase() instanceof Phase.Recalled)
                continue;
            SavedRun wanted = run.toSave();
            if (!Objects.equals(wanted, run.saved())) emit(new Effect.Save(run.run(), wanted, null));
        }
    }

    /** Asks the startd to end exactly the runs that are ending, except runs that the kernel is to kill. */
    void requestEnds() {
        List<EndRequest> requests = new ArrayList<>();
        for (RunState run : runs) {
            Phase.Ending ending = run.ending();
            if (ending == null || ending.saved().request().code() == HoldCode.OUT_OF_MEMORY) continue;
            if (ending.vacating() == null) requests.add(ending.saved().request());
            else if (!ending.vacating().thawed())
                requests.add(ending.saved().request().withHardKill(true));
        }
        Effect.RequestEnds next = new Effect.RequestEnds(
                context.enforcing() || !requests.isEmpty() || (!context.stopping() && claims().overcommitted()),
                runs.stream().anyMatch(RunState::present),
                requests,
                context.policy().revision(),
                callOffs,
                room.isShort()
                        ? LEAST_SPACING_MILLIS
                        : Math.max(LEAST_SPACING_MILLIS, Math.min(SPACING_MILLIS, holdTimeoutMillis() / 4)));
        if (!next.equals(before.requested())) emit(next);
        requested = next;
    }

    Enforcement.Result done() {
        return new Enforcement.Result(
                new EnforcementState(
                        context,
                        Collections.unmodifiableList(runs),
                        room,
                        budget,
                        freedByMillis,
                        admission,
                        shortSinceMillis,
                        capped,
                        callOffs,
                        requested),
                effects);
    }
}
