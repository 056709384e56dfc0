package org.slotwarden.app.view;

import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.filter.Subjects;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeNames;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.detail.DetailPane;
import org.slotwarden.app.view.detail.Details;
import org.slotwarden.app.view.detail.FleetDetails;
import org.slotwarden.app.view.detail.IncidentDetails;
import org.slotwarden.app.view.detail.NodeDetails;
import org.slotwarden.app.view.detail.RunDetails;
import org.slotwarden.app.view.feed.Feed;
import org.slotwarden.app.view.feed.FeedRow;
import org.slotwarden.app.view.tree.FleetTree;
import org.slotwarden.app.view.tree.Grouping;
import org.slotwarden.app.view.tree.Row;
import org.slotwarden.protocol.model.Cause;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.RunSummary;

/** Decides what the detail pane shows: whatever the operator chose last, in the tree, the feed or elsewhere. */
final class DetailSelection {
    private final Fleet fleet;
    private final IncidentLog incidents;
    private final InstantSource clock;
    private final FleetDetails fleetDetails;
    private final IncidentDetails incidentDetails;
    private final DetailPane pane;
    private final FleetTree tree;
    private final Feed feed;
    private @Nullable Row row;
    private @Nullable NodeState past;
    private @Nullable String node;
    private boolean followsTree;
    private volatile Filter filter = Filter.NONE;
    private List<FeedEntry> entries = List.of();

    DetailSelection(
            FleetDetails fleetDetails, IncidentDetails incidentDetails, DetailPane pane, FleetTree tree, Feed feed) {
        this.fleetDetails = fleetDetails;
        this.incidentDetails = incidentDetails;
        fleet = incidentDetails.fleet();
        incidents = incidentDetails.incidents();
        clock = incidentDetails.clock();
        this.pane = pane;
        this.tree = tree;
        this.feed = feed;
    }

    /** The tree row that the pane shows, or null if the pane shows something else. */
    @Nullable
    Row row() {
        return row;
    }

    /** The node whose current state the pane shows, or null for a past state or another subject. */
    @Nullable
    String node() {
        return node;
    }

    void on(Supplier<Details> subject) {
        node = null;
        row = null;
        followsTree = false;
        entries = List.of();
        pane.follow(subject);
    }

    void onTree() {
        Row chosen = tree.table().first().orElse(null);
        NodeState then = tree.past();
        Grouping grouping = tree.grouping();
        if (then != null) on(() -> ofNode(then, chosen == null ? null : chosen.runId()));
        else if (chosen == null) on(this::ofFleet);
        else if (!chosen.node().isEmpty()) on(() -> ofNode(chosen.node(), chosen.runId()));
        else on(() -> ofGroup(chosen, grouping));
        row = chosen;
        node = then == null && chosen != null && !chosen.node().isEmpty() ? chosen.node() : null;
        past = then;
        followsTree = true;
    }

    void setFilter(Filter next) {
        filter = next;
    }

    void onNode(String name) {
        on(() -> ofNode(name, null));
        node = name;
    }

    /** Shows what needs attention among these nodes. */
    void onNodes(List<String> names) {
        if (names.size() == 1) onNode(names.get(0));
        else
            on(() -> fleetDetails.of(
                    NodeNames.of(names),
                    names.stream().flatMap(name -> fleet.node(name).stream()).toList(),
                    (state, finding) -> true));
    }

    /** Shows a cause's open incidents, or the example node if there are none. */
    void onCause(Cause cause, String exampleNode) {
        on(() -> {
            long now = clock.millis();
            List<FeedEntry> open = incidents.entries().stream()
                    .filter(entry -> entry.cause().equals(cause)
                            && entry.state(fleet.node(entry.node()).orElse(null), now)
                                    .open())
                    .toList();
            return open.isEmpty() ? ofNode(exampleNode, null) : incidentDetails.of(open);
        });
    }

    void onFeed() {
        List<FeedEntry> chosen = selectedEntries();
        if (chosen.isEmpty()) return;
        on(() -> incidentDetails.of(chosen));
        entries = chosen;
    }

    void onIncident(FeedEntry entry) {
        on(() -> incidentDetails.of(entry));
    }

    /** Built from the selected feed row, because the detail pane lags behind a click. */
    List<Command> feedCommands(Consumer<Offer> taken) {
        return selectedEntries().isEmpty()
                ? List.of()
                : incidentDetails.of(selectedEntries()).commands(taken);
    }

    private List<FeedEntry> selectedEntries() {
        return feed.table().first().map(FeedRow::entries).orElse(List.of());
    }

    @SuppressWarnings("ReferenceEquality") // Each past state is one object, so identity is enough.
    void refresh() {
        if (followsTree && past != tree.past()) onTree();
        // The filter can change a group's nodes or remove the group's row.
        if (followsTree
                && row != null
                && row.level() == Row.Level.GROUP
                && !tree.table().first().map(Row::nodes).equals(Optional.of(row.nodes()))) onTree();
        // An episode can gain entries while it is shown.
        if (!entries.isEmpty() && selectedEntries().size() != entries.size()) onFeed();
        pane.refresh();
    }

    private Details ofFleet() {
        Filter through = filter;
        return fleetDetails.of(
                "",
                fleet.nodes().stream()
                        .filter(node -> through.isEmpty() || through.shows(node))
                        .toList(),
                matching(through));
    }

    private static BiPredicate<NodeState, Finding> matching(Filter filter) {
        Filter terms = filter.forIncidents();
        return (node, finding) -> terms.matches(new Subjects.OfFinding(node.name(), node, finding));
    }

    private Details ofGroup(Row group, Grouping grouping) {
        return fleetDetails.of(
                group.name(),
                group.nodes().stream()
                        .flatMap(name -> fleet.node(name).stream())
                        .toList(),
                matching(filter).and((node, finding) -> grouping.covers(group.name(), node, finding)));
    }

    private Details ofNode(String name, @Nullable String runId) {
        return fleet.node(name).map(state -> ofNode(state, runId)).orElseGet(this::ofFleet);
    }

    /** Falls back to the node's details if the run has gone. */
    private Details ofNode(NodeState state, @Nullable String runId) {
        long now = clock.millis();
        RunSummary run = runId == null ? null : state.roster().runs().get(runId);
        return run == null ? NodeDetails.of(state, fleet.nodes(), now) : RunDetails.of(state, run, now);
    }
}
