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

/** A dialog's question to some nodes. Answers that come after the next question has been put are dropped. For the UI thread. */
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
            // Redrawing for each of a thousand answers would take the UI thread for seconds.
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

    /** By node, from every query so far. The caller may clear it. */
    Map<String, String> problems() {
        return problems;
    }
}
