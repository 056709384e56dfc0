package org.slotwarden.app.view.frame;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javafx.scene.Node;
import javafx.scene.control.Hyperlink;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import org.slotwarden.app.filter.Field;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.common.ViewRefresher;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.NodeSummary;
import org.slotwarden.protocol.model.Severity;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.text.Sizes;
import org.slotwarden.styles.Tone;

/** The whole pool in one line. Each figure is a link to what it counts. */
public final class PoolStrip {
    /** @param filter the filter that a click applies */
    private record Item(String text, String filter, Tone tone) {}

    private final Fleet fleet;

    private final Consumer<String> filter;
    private final FlowPane links = new FlowPane(14, 0);
    private final HBox view;
    private final ViewRefresher<List<Item>> counter = new ViewRefresher<>("pool", (items, asked) -> show(items));

    public PoolStrip(Fleet fleet, Consumer<String> filter, Runnable catchUp) {
        this.fleet = fleet;

        this.filter = filter;
        Hyperlink since = new Hyperlink("Since you last looked");
        since.setId("since");
        since.setMinWidth(Region.USE_PREF_SIZE);
        since.setOnAction(event -> catchUp.run());
        links.setId("pool");
        HBox.setHgrow(links, Priority.ALWAYS);
        view = Widgets.toolRow(links, since);
        view.getStyleClass().add("pool-strip");
        counter.ask(this::count);
    }

    public Node view() {
        return view;
    }

    public void refresh() {
        counter.refreshSlowly();
    }

    private List<Item> count() {
        List<NodeState> nodes = fleet.nodes().stream()
                .filter(node -> node.origin() == NodeState.Origin.LIVE)
                .toList();
        List<NodeState> live = nodes.stream().filter(NodeState::connected).toList();
        List<Finding> troubles =
                live.stream().flatMap(node -> node.troubles().stream()).toList();
        int critical = (int) troubles.stream()
                .filter(finding -> finding.severity() == Severity.CRITICAL)
                .count();
        long closed = live.stream().filter(NodeState::closed).count();
        long draining = live.stream().filter(NodeState::draining).count();
        List<NodeState> measured =
                live.stream().filter(node -> node.usedBytes() != null).toList();
        boolean whole = live.size() == nodes.size();

        List<Item> items = new ArrayList<>();
        items.add(new Item(
                live.size() + "/" + nodes.size() + " connected",
                whole ? "" : "state:offline",
                whole ? Tone.PLAIN : Tone.WARNING));
        if (critical > 0)
            items.add(new Item(Sizes.count((long) critical) + " critical", "severity:critical", Tone.CRITICAL));
        if (troubles.size() > critical)
            items.add(new Item(Amounts.count(troubles.size() - critical, "warning"), "severity:warning", Tone.WARNING));
        if (closed > 0) items.add(new Item(closed + " closed", "state:closed", Tone.ADVICE));
        if (draining > 0) items.add(new Item(draining + " draining", "state:draining", Tone.ADVICE));
        items.add(new Item(
                Amounts.count(
                        live.stream()
                                .mapToInt(node -> node.roster().runs().size())
                                .sum(),
                        "job"),
                "slot:*",
                Tone.PLAIN));
        cores(live).ifPresent(items::add);
        if (!measured.isEmpty())
            items.add(new Item(
                    Sizes.brief(measured.stream()
                                    .mapToLong(node -> requireNonNull(node.usedBytes()))
                                    .sum()) + " of "
                            + Sizes.brief(measured.stream()
                                    .mapToLong(node -> requireNonNull(node.totalBytes()))
                                    .sum()) + " in use",
                    "used>90%",
                    Tone.PLAIN));
        live.stream()
                .map(node -> node.roster().node())
                .filter(Objects::nonNull)
                .collect(Collectors.groupingBy(NodeSummary::mode, TreeMap::new, Collectors.counting()))
                .forEach((mode, count) -> items.add(
                        new Item(count + " in " + mode + " mode", Filter.term(Field.MODE, mode), Tone.PLAIN)));
        return items;
    }

    private static Optional<Item> cores(List<NodeState> live) {
        long offered = 0;
        long claimed = 0;

        for (NodeState node : live) {
            NodeSummary summary = node.roster().node();
            if (summary == null || summary.cores() == null || summary.claimedCores() == null) continue;
            offered += summary.cores();
            claimed += summary.claimedCores();
        }
        return offered == 0
                ? Optional.empty()
                : Optional.of(new Item(
                        Sizes.count(claimed) + " of " + Sizes.count(offered) + " cores",
                        "state:idle-cores",
                        Tone.PLAIN));
    }

    /** Updates the links in place, so that a link does not vanish under the pointer. */
    private void show(List<Item> items) {
        List<Node> shown = links.getChildren();
        while (shown.size() > items.size()) shown.remove(shown.size() - 1);
        while (shown.size() < items.size()) {
            Hyperlink link = new Hyperlink();
            link.getStyleClass().add("toned");
            link.setMnemonicParsing(false);
            shown.add(link);
        }
        for (int i = 0; i < items.size(); i++) {
            Item item = items.get(i);
            Hyperlink link = (Hyperlink) shown.get(i);
            link.setText(item.tone().signed(Printable.of(item.text())));
            link.setOnAction(event -> filter.accept(item.filter()));
            item.tone().apply(link);
        }
    }
}
