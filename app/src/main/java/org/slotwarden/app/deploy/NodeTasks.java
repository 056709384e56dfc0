package org.slotwarden.app.deploy;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.slotwarden.app.ssh.Connection;
import org.slotwarden.app.ssh.Login;
import org.slotwarden.app.ssh.Target;
import org.slotwarden.app.threads.Background;
import org.slotwarden.protocol.text.Causes;

/** One task on many nodes, a few at a time. No call blocks. */
public final class NodeTasks {
    private static final int AT_ONCE = 8;

    public interface Task {
        /** Returns a sentence that says what was done. */
        String run(Connection node, Consumer<String> progress) throws IOException;
    }

    public enum Stage {
        FAILED,
        UNDER_WAY,
        WAITING,
        CANCELLED,
        DONE
    }

    public record Progress(Stage stage, String text) {}

    private final Map<String, Progress> progress = new ConcurrentSkipListMap<>();
    private final CompletableFuture<?> finished;
    private volatile boolean cancelled;

    /** @param done called with each node on which the task succeeded */
    public NodeTasks(Login login, List<Target> targets, Task task, Consumer<String> done) {
        ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE, work -> Background.daemon("node-task", work));
        targets.forEach(target -> progress.put(target.name(), new Progress(Stage.WAITING, "Waiting")));
        finished = CompletableFuture.allOf(targets.stream()
                .map(target -> CompletableFuture.runAsync(
                        () -> {
                            Progress outcome =
                                    cancelled ? new Progress(Stage.CANCELLED, "Cancelled") : run(login, target, task);
                            progress.put(target.name(), outcome);
                            if (outcome.stage() == Stage.DONE) done.accept(target.name());
                        },
                        threads))
                .toArray(CompletableFuture<?>[]::new));
        threads.shutdown();
    }

    private Progress run(Login login, Target target, Task task) {
        Consumer<String> step = text -> progress.put(target.name(), new Progress(Stage.UNDER_WAY, text));
        step.accept("Logging in");
        try (Connection node = login.open(target)) {
            return new Progress(Stage.DONE, task.run(node, step));
        } catch (IOException | RuntimeException e) {
            return new Progress(Stage.FAILED, Causes.of(e));
        }
    }

    /** By node. */
    public Map<String, Progress> progress() {
        return new LinkedHashMap<>(progress);
    }

    /** Skips the nodes that have not started. Running tasks continue, since a package manager is best left to finish. */
    public void cancel() {
        cancelled = true;
    }

    public CompletableFuture<?> finished() {
        return finished;
    }
}
