package org.slotwarden.app.view.act;

import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.wire.Request;

/** Sends a dialog's request to several nodes, and drops late answers to earlier requests. Use from the UI thread. */
final class DialogQueries {
    private final Fleet fleet;

    private final Runnable progressed;
    private final Map<String, String> problems = new TreeMap<>();
    private int number;
    private int waiting;

    DialogQueries(Fleet fleet, Runnable progressed) {
        this.fleet = fleet;

        this.progressed = progressed;
    }

    <T> void ask(
            Collection<String> nodes,
            Function<String, LongFunction<Request>> request,
            Class<T> type,
            BiConsumer<String, T> answered,
            Runnable done) {
        int thisQuery = ++number;
        waiting = nodes.size();
        Consumer<Runnable> settle = record -> {
            if (thisQuery != number) return;
            record.run();
            // Redrawing for each of a thousand answers would block the UI thread for seconds.
            if (--waiting < 10 || waiting % 50 == 0) progressed.run();
            if (waiting == 0) done.run();
        };
        for (String node : nodes)
            Widgets.onUi(
                    fleet.askToChange(node, request.apply(node), type),
                    answer -> settle.accept(() -> answered.accept(node, answer)),
                    problem -> settle.accept(() -> problems.put(node, problem)));
        progressed.run();
    }

    int waiting() {
        return waiting;
    }

    /** The errors of all queries so far, by node. The caller may clear the map. */
    Map<String, String> problems() {
        return problems;
    }
}
