package org.slotwarden.app.past;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.text.Causes;

/** One query sent to many nodes, a few at a time. Reports progress, and can be cancelled. Only {@link #await} blocks. */
public final class FleetQuery<T> {
    private static final int AT_ONCE = 24;
    /** Longer than the time limits of all the requests that one question makes. */
    private static final long STALL_MILLIS = 900_000;

    /**
     * @param answers by node
     * @param problems by node, why the node gave no answer
     */
    public record Result<T>(Map<String, T> answers, Map<String, String> problems) {}

    private final List<String> nodes;
    private final Function<String, CompletableFuture<T>> question;
    private final Executor executor;
    private final Map<String, T> answers = new LinkedHashMap<>();
    private final Map<String, String> problems = new LinkedHashMap<>();
    private final CompletableFuture<Result<T>> result = new CompletableFuture<>();
    private final AtomicInteger next = new AtomicInteger();

    public FleetQuery(List<String> nodes, Function<String, CompletableFuture<T>> question) {
        this(nodes, question, Background.DEFAULT);
    }

    /** @param executor records each answer, and asks the next node */
    public FleetQuery(List<String> nodes, Function<String, CompletableFuture<T>> question, Executor executor) {
        this.nodes = nodes.stream().distinct().toList();
        this.executor = executor;
        this.question = question;
        if (nodes.isEmpty()) cancel();
        for (int i = 0; i < AT_ONCE; i++) askNext();
    }

    private void askNext() {
        int index = next.getAndIncrement();
        if (index >= nodes.size() || result.isDone()) return;
        String node = nodes.get(index);
        CompletableFuture<?> unused = CompletableFuture.completedFuture(node)
                .thenCompose(question)
                .whenCompleteAsync(
                        (answer, failure) -> {
                            boolean all;
                            synchronized (this) {
                                if (failure == null) answers.put(node, answer);
                                else problems.put(node, Causes.of(failure));
                                all = answered() == nodes.size();
                            }
                            if (all) cancel();
                            else askNext();
                        },
                        executor);
    }

    /** Completes the query with the answers so far. */
    public void cancel() {
        Result<T> sofar;
        synchronized (this) {
            Map<String, String> missing = new LinkedHashMap<>(problems);
            for (String node : nodes) if (!answers.containsKey(node)) missing.putIfAbsent(node, "cancelled");
            sofar = new Result<>(new LinkedHashMap<>(answers), missing);
        }
        result.complete(sofar);
    }

    /** Waits for as long as answers keep coming, and then completes the query. */
    public Result<T> await() {
        return await(STALL_MILLIS);
    }

    Result<T> await(long stallMillis) {
        for (int seen = -1; seen < answered() && !result.isDone(); ) {
            seen = answered();
            result.thenApply(done -> true)
                    .completeOnTimeout(false, stallMillis, TimeUnit.MILLISECONDS)
                    .join();
        }
        cancel();
        return result.join();
    }

    public synchronized int answered() {
        return answers.size() + problems.size();
    }

    public int size() {
        return nodes.size();
    }

    public CompletableFuture<Result<T>> result() {
        return result;
    }
}
