package org.slotwarden.app.view.policy;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.ToggleButton;
import javafx.scene.layout.Priority;
import javafx.scene.layout.VBox;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Page;
import org.slotwarden.app.view.common.StatusLine;
import org.slotwarden.app.view.common.Widgets;

/** The nodes' policies, the rollouts, and the audit record. */
public final class PolicyPage implements Page {
    private final NodesPage nodes;
    private final RolloutsPage rollouts;
    private final AuditPage audit;
    private final Map<TablePage<?>, ToggleButton> parts = new LinkedHashMap<>();
    private final Node switcher;
    private final VBox view = new VBox();
    private TablePage<?> part;
    private Filter filter = Filter.NONE;

    /** @param followed receives the name of the selected node */
    public PolicyPage(PolicyActions actions, IncidentLog incidents, StatusLine status, Consumer<String> followed) {
        nodes = new NodesPage(actions, followed);
        rollouts = new RolloutsPage(actions, followed);
        audit = new AuditPage(actions.fleet(), incidents, actions.clock(), status);
        add("Nodes", nodes);
        add("Rollouts", rollouts);
        add("Audit", audit);
        switcher = Widgets.segments(parts.values().toArray(ToggleButton[]::new));
        part = nodes;
        layOut();
    }

    private void add(String title, TablePage<?> page) {
        ToggleButton button = new ToggleButton(title);
        button.setId("part-" + title.toLowerCase(Locale.ROOT));
        button.setOnAction(event -> open(page));
        VBox.setVgrow(page.view(), Priority.ALWAYS);
        page.table.columns().onSort(page::rebuild);
        parts.put(page, button);
    }

    private void layOut() {
        requireNonNull(parts.get(part)).setSelected(true);
        view.getChildren()
                .setAll(
                        Widgets.toolRow(Stream.concat(Stream.of(switcher), part.tools().stream())
                                .toArray(Node[]::new)),
                        part.view());
    }

    private void open(TablePage<?> next) {
        part = next;
        layOut();
        part.setFilter(filter);
        if (next.equals(audit)) audit.reload();
        part.focus();
    }

    public void showRollouts() {
        open(rollouts);
        rollouts.showNewest();
    }

    public List<String> selectedNodes() {
        return part.equals(nodes)
                ? nodes.selected().stream().map(node -> node.node().name()).toList()
                : List.of();
    }

    @Override
    public Node view() {
        return view;
    }

    @Override
    public void focus() {
        part.focus();
    }

    @Override
    public void setFilter(Filter next) {
        filter = next;
        part.setFilter(next);
    }

    @Override
    public void refresh() {
        part.refresh();
    }

    @Override
    public List<Command> commands() {
        List<Command> commands = new ArrayList<>(part.commands());
        parts.forEach((page, button) ->
                commands.add(Command.of("Policy: " + button.getText().toLowerCase(Locale.ROOT), () -> open(page))));
        return commands;
    }

    @Override
    public Supplier<String> csv() {
        return part.csv();
    }
}
