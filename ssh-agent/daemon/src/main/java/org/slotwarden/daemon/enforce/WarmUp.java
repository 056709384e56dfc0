package org.slotwarden.daemon.enforce;

import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.slotwarden.core.enforce.Effect;
import org.slotwarden.core.enforce.Enforcement;
import org.slotwarden.core.enforce.EnforcementState;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.enforce.Now;
import org.slotwarden.core.enforce.Reading;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyInForce;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.run.Run;
import org.slotwarden.core.sample.Job;
import org.slotwarden.core.sample.NodeFacts;
import org.slotwarden.core.sample.Room;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotMemory;
import org.slotwarden.core.sample.SlotStatus;
import org.slotwarden.core.sample.Starter;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.wire.Wire;

/** Runs a made-up job through enforcement, so that class loading never delays a real job's ceiling or freeze. */
final class WarmUp {
    private WarmUp() {}

    /** None of the effects is carried out. */
    static void run(NodeFacts facts) {
        Policy policy = PolicyJson.read(Wire.JSON.createObjectNode().put("mode", "hard"));
        KernelLimits limits = new KernelLimits(new Limit(MIB), null, null, null);
        SlotMemory memory = new SlotMemory(GIB, 0L, 0L, 0L, 0L, 0L, GIB, 0L, 0, 0, 0, 0);
        Run run = new Run(
                "",
                "",
                new Job("", "", "", "", "", 0L, MIB, 1),
                new SlotCgroup("", 0),
                new Starter(0, 0, false),
                memory,
                SlotStatus.UNKNOWN,
                0L,
                null);
        Input.Context context =
                new Input.Context(new PolicyInForce(0, policy, List.of()), facts, null, true, null, false);
        EnforcementState state = EnforcementState.recall(context, Map.of(), Stream.of(), new Now(0, 0));
        Input tick = new Input.Tick(Room.UNKNOWN, Map.of("", new Reading(memory, limits)));
        Deque<Input> inputs = new ArrayDeque<>(List.of(new Input.Sampled(List.of(run), true), tick, tick, tick));
        for (long millis = 0; !inputs.isEmpty(); millis += 50) {
            Enforcement.Result result = Enforcement.step(state, inputs.remove(), new Now(millis, 0));
            state = result.state();
            for (Effect effect : result.effects()) {
                if (effect instanceof Effect.Save save && save.saved() != null) Wire.line(save.saved());
                if (effect instanceof Effect.OnRun onRun)
                    inputs.push(new Input.Outcome(onRun, Input.Result.DONE, null));
            }
        }
    }
}
