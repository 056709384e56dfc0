package org.slotwarden.app.fleet;

import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.connect.AgentConnection;
import org.slotwarden.app.connect.Target;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;

/**
 * A fleet as one window shows it.
 *
 * @param saved null for the demo, which leaves nothing behind
 * @param defaults how to log in to nodes that are added
 * @param operator the name to state to agents
 * @param resources closed with the window
 */
public record Workspace(
        Fleet fleet,
        @Nullable SavedFleet saved,
        Target defaults,
        String operator,
        InstantSource clock,
        AutoCloseable resources) {
    /** Opens real nodes, and saves each once it has answered. */
    public static Workspace open(
            List<Target> targets, AgentConnection.Route route, SavedFleet saved, Target defaults, String operator) {
        InstantSource clock = InstantSource.system();
        Fleet fleet = new Fleet(route, clock, target -> {
            try {
                saved.add(target);
            } catch (IOException | BadInputException e) {
                System.err.println("slotwarden: cannot save the fleet: " + Printable.of(Causes.of(e)));
            }
        });
        targets.forEach(fleet::add);
        return new Workspace(fleet, saved, defaults, operator, clock, fleet);
    }

    public boolean demo() {
        return saved == null;
    }
}
