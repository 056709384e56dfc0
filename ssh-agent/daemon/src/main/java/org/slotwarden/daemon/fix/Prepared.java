package org.slotwarden.daemon.fix;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FixPlan;

/**
 * A fix that has been found to apply now. Preparing one changes nothing, so the same code serves the preview.
 *
 * @param finding the open finding that the fix addresses, if there is one
 * @param evidence for the audit record
 */
public record Prepared(FixPlan plan, @Nullable Finding finding, Map<String, Object> evidence, Work work) {
    public interface Work {
        /** Returns a summary of what was done. The actor is null when the agent acts by itself. */
        String run(@Nullable Actor actor, @Nullable String reason) throws IOException;
    }

    public Prepared(List<String> steps, List<String> warnings, @Nullable Finding finding, Work work) {
        this(new FixPlan(steps, warnings), finding, Map.of(), work);
    }
}
