package org.slotwarden.app.view.policy;

import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javafx.stage.Window;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.Remedy;
import org.slotwarden.app.policy.Library;
import org.slotwarden.app.policy.Proposal;
import org.slotwarden.app.rollout.Rollouts;
import org.slotwarden.app.threads.Background;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.frame.FileActions;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.wire.Wire;

/**
 * The ways to start a policy change.
 *
 * @param started receives the id of each rollout that begins
 * @param editing receives the nodes that the editor opens on
 */
public record PolicyActions(
        Fleet fleet,
        Rollouts rollouts,
        Library library,
        String operator,
        InstantSource clock,
        Window owner,
        FileActions files,
        Consumer<String> status,
        Consumer<String> started,
        Consumer<List<String>> editing) {
    private ChangeDialog dialog() {
        return new ChangeDialog(fleet, rollouts, operator, owner, files, started);
    }

    public void edit(List<String> nodes) {
        if (nodes.isEmpty()) {
            editAll(Filter.NONE);
            return;
        }
        editing.accept(nodes);
        dialog().edit(nodes, Wire.JSON.createObjectNode());
    }

    /** Opens the editor on every live node that matches the filter. */
    public void editAll(Filter filter) {
        int unlinked = fleet.hintedNodes();
        if (unlinked > 0)
            status.accept("This leaves out " + Amounts.count(unlinked, "node")
                    + " known from the collector alone. Connect to those that you want.");
        Widgets.onUi(
                CompletableFuture.supplyAsync(
                        () -> fleet.nodes().stream()
                                .filter(node -> node.origin() == NodeState.Origin.LIVE && filter.shows(node))
                                .map(NodeState::name)
                                .toList(),
                        Background.DEFAULT),
                names -> {
                    if (names.isEmpty())
                        status.accept(
                                filter.isEmpty()
                                        ? "There is no node to set a policy on."
                                        : "No node matches the filter.");
                    else edit(names);
                },
                status);
    }

    /**
     * Handles the fixes that need a policy rollout: setting knobs, which are part of the policy, and restarting startds, which
     * needs the cap on draining nodes. Returns false for any other fix.
     */
    public boolean take(Offer.Fixing offer) {
        Fix fix = offer.fix();
        if (fix.action().equals(Fix.SET_KNOBS)) dialog().edit(offer.nodes(), Proposal.keysOf(fix));
        else if (fix.action().equals(Fix.RESTART_STARTD)) restart(offer.nodes());
        else return false;
        return true;
    }

    public void findSimilar(Remedy remedy) {
        new SimilarNodesDialog(fleet, rollouts, operator, owner, files, started, remedy).show();
    }

    void restart(List<String> nodes) {
        dialog().preview(Proposal.of("Restart the startd", nodes, Wire.JSON.createObjectNode()), true);
    }

    void preview(Proposal proposal) {
        dialog().preview(proposal, false);
    }

    /** Previews the undo like any other change, because the last change may itself have been a rollback. */
    void undo(List<String> nodes) {
        preview(Proposal.undo(fleet, nodes));
    }

    void showRevisions(String node) {
        RevisionsDialog.show(fleet, clock, owner, node, this::preview);
    }
}
