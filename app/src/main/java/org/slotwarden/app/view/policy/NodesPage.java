package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;

import atlantafx.base.theme.Styles;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.MenuButton;
import javafx.scene.layout.Region;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.NaturalOrder;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.policy.KnownPolicies;
import org.slotwarden.app.policy.NodePolicy;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.app.view.table.Branch;
import org.slotwarden.app.view.table.LiveTree;
import org.slotwarden.app.view.table.Opened;

/** Each node's policy: what is assigned to it, whether it has drifted, and whose limit is in force. */
final class NodesPage extends TablePage<PolicyRow> {
    private final PolicyActions policies;
    private final LibraryActions library;
    private final KnownPolicies known;
    private final Consumer<String> followed;
    private final CommandButtons buttons;

    /** @param followed receives the name of the selected node */
    NodesPage(PolicyActions policies, Consumer<String> followed) {
        super(
                "policies",
                "Each node's policy",
                PolicyRow.COLUMNS,
                row -> row.group()
                        ? LiveTree.Weight.STRONG
                        : row.stale() ? LiveTree.Weight.FAINT : LiveTree.Weight.NORMAL);
        this.policies = policies;
        this.followed = followed;
        library = new LibraryActions(policies, this::rebuild);
        known = new KnownPolicies(policies.fleet());
        buttons = new CommandButtons(this::nodeCommands);
        table.view().setPlaceholder(Widgets.text("No nodes. Clear the filter, or add some from the menu.", "hint"));
    }

    @Override
    Supplier<List<Branch<PolicyRow>>> work() {
        Filter through = filter;
        Opened open = opened;
        Comparator<PolicyRow> order =
                table.columns().order().orElse(Comparator.comparing(PolicyRow::name, NaturalOrder::compare));
        return () -> {
            known.catchUp();
            long now = policies.clock().millis();
            Map<String, List<NodePolicy>> groups = all(through).stream()
                    .collect(groupingBy(
                            policy -> policy.node().group(),
                            () -> new TreeMap<>(NaturalOrder::compare),
                            Collectors.toList()));
            return groups.entrySet().stream()
                    .map(group -> {
                        String key = "group " + group.getKey();
                        return Branch.of(
                                key,
                                PolicyRow.of(
                                        group.getKey(),
                                        policies.library()
                                                .ofGroup(group.getKey())
                                                .orElse(""),
                                        group.getValue()),
                                open.is(key, true),
                                () -> group.getValue().stream()
                                        .map(policy -> PolicyRow.of(policy, now))
                                        .sorted(order)
                                        .map(row -> Branch.leaf("node " + row.name(), row))
                                        .toList());
                    })
                    .toList();
        };
    }

    private List<NodePolicy> all(Filter through) {
        return policies.fleet().nodes().stream()
                .filter(node -> node.origin() == NodeState.Origin.LIVE && through.shows(node))
                .map(node -> NodePolicy.of(node, known, policies.library()))
                .toList();
    }

    List<NodePolicy> selected() {
        Map<String, NodePolicy> byName = new LinkedHashMap<>();
        table.selection()
                .forEach(row ->
                        row.nodes().forEach(node -> byName.put(node.node().name(), node)));
        return List.copyOf(byName.values());
    }

    private List<Command> nodeCommands() {
        List<NodePolicy> nodes = selected();
        List<String> names = nodes.stream().map(node -> node.node().name()).toList();
        List<String> waiting = nodes.stream()
                .filter(node -> node.awaitsRestart() && !node.node().draining())
                .map(node -> node.node().name())
                .toList();
        String none = nodes.isEmpty() ? "select nodes first" : null;
        String readOnly =
                nodes.isEmpty() || nodes.stream().anyMatch(node -> node.node().whyReadOnly() == null)
                        ? none
                        : nodes.get(0).node().whyReadOnly();
        return List.of(
                Command.of("Edit…", "e", () -> policies.edit(names)).off(none),
                Command.of("Apply assigned…", () -> library.applyAssigned(nodes))
                        .off(
                                nodes.stream().anyMatch(node -> node.assigned() != null)
                                        ? null
                                        : "select nodes that have a policy assigned"),
                Command.of("Undo…", () -> policies.undo(names))
                        .off(
                                readOnly == null
                                                && nodes.stream()
                                                        .allMatch(node -> Objects.equals(
                                                                node.node().policyRevision(), 0L))
                                        ? "it has never been changed"
                                        : readOnly),
                Command.of("Restart…", () -> policies.restart(waiting))
                        .off(
                                waiting.isEmpty()
                                        ? "no selected startd awaits a restart, or it drains already"
                                        : readOnly),
                Command.of("Revisions…", () -> policies.showRevisions(names.get(0)))
                        .off(nodes.size() == 1 ? null : "select one node first"));
    }

    private List<Command> assignments() {
        Map<Boolean, List<String>> chosen = table.selection().stream()
                .collect(Collectors.partitioningBy(PolicyRow::group, mapping(PolicyRow::name, Collectors.toList())));
        return library.assignments(requireNonNull(chosen.get(true)), requireNonNull(chosen.get(false)));
    }

    private List<Command> upkeep() {
        return library.upkeep(selected().stream().findFirst());
    }

    @Override
    List<Command> actions() {
        return Stream.concat(nodeCommands().stream(), assignments().stream()).toList();
    }

    @Override
    public List<Command> commands() {
        return Stream.concat(super.commands().stream(), upkeep().stream()).toList();
    }

    @Override
    List<Node> tools() {
        return List.of(
                buttons.view(),
                Widgets.spring(),
                menu("assign", "Assign", this::assignments),
                menu("named", "Named policies", this::upkeep));
    }

    private static Node menu(String id, String title, Supplier<List<Command>> commands) {
        MenuButton menu = new MenuButton(title);
        menu.setId(id);
        menu.getStyleClass().add(Styles.SMALL);
        menu.setMinWidth(Region.USE_PREF_SIZE);
        Widgets.fillWhenShown(menu, commands);
        return menu;
    }

    @Override
    String fullText(PolicyRow row) {
        return row.group() || row.standing().isEmpty() ? "" : row.name() + ": " + row.standing();
    }

    @Override
    void onSelection() {
        table.first().filter(row -> !row.group()).ifPresent(row -> followed.accept(row.name()));
    }

    @Override
    void shown() {
        buttons.refresh();
    }
}
