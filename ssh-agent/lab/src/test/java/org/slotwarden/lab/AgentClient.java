package org.slotwarden.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.protocol.model.Cleanup;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.model.FixPlan;
import org.slotwarden.protocol.model.FixResult;
import org.slotwarden.protocol.model.Incident;
import org.slotwarden.protocol.model.NodeReport;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.model.RunRecord;
import org.slotwarden.protocol.model.SlotReport;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.MessageReader;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** The smallest client of an agent's socket: one connection for each question, so that agent restarts do not matter. */
public record AgentClient(Path socket) {
    private static final int TIMEOUT_SECONDS = 90;
    private static final int LIST_SECONDS = 700;

    public static AgentClient of(Guest guest) {
        return new AgentClient(guest.forward(Wire.RUN_DIRECTORY + "/" + Wire.ADMIN_SOCKET));
    }

    /** Sends a request, and gives all that the agent says up to its reply. */
    private List<AgentMessage> converse(Request request) throws IOException {
        try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            CompletableFuture<Void> unused = CompletableFuture.runAsync(
                    () -> abort(channel),
                    CompletableFuture.delayedExecutor(
                            request instanceof Request.GetHeld ? LIST_SECONDS : TIMEOUT_SECONDS, TimeUnit.SECONDS));
            MessageReader reader = new MessageReader(Channels.newInputStream(channel));
            reader.hello();
            List<AgentMessage> messages = new ArrayList<>();

            channel.write(ByteBuffer.wrap(Wire.line(request)));
            AgentMessage message;
            do {
                message = reader.next();
                messages.add(message);
            } while (!(message instanceof AgentMessage.Reply));
            return messages;
        }
    }

    private static void abort(SocketChannel channel) {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public <T> T ask(Request request, Class<T> type) {
        try {
            return Wire.read(reply(request).result(), type);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private AgentMessage.Reply reply(Request request) throws IOException {
        List<AgentMessage> messages = converse(request);
        AgentMessage.Reply reply = (AgentMessage.Reply) messages.get(messages.size() - 1);
        if (reply.error() != null) throw new IllegalStateException(reply.error());
        return reply;
    }

    public boolean answers() {
        try {
            converse(new Request.GetPolicy(1));
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    public NodeReport report() {
        return ask(new Request.GetReport(1), NodeReport.class);
    }

    /** Waits until the agent has tied a job to its run. */
    public SlotReport slot(LabJob job) {
        return Await.value(
                "the agent to name job " + job.id(),
                90,
                () -> report().slots().stream()
                        .filter(slot -> job.id().equals(slot.jobId()) && slot.limitBytes() != null)
                        .findFirst());
    }

    /** Waits until a report has a clean-up. The agent answers a fix before it publishes the next report. */
    public Cleanup cleanup() {
        return Await.value(
                "a report with the clean-up",
                10,
                () -> Optional.ofNullable(report().health().cleanup()));
    }

    public List<RunRecord> runs(long fromMillis) {
        return List.of(ask(new Request.GetRuns(1, fromMillis, null), RunRecord[].class));
    }

    public List<Incident> incidents() {
        return List.of(ask(new Request.GetIncidents(1), Incident[].class));
    }

    public Finding awaitOpen(String kind, int seconds) {
        return awaitOpen(kind, seconds, finding -> true);
    }

    public Finding awaitOpen(String kind, int seconds, Predicate<Finding> test) {
        return Await.value("an open finding of kind " + kind, seconds, () -> {
            Await.pause(1000);
            return report().findings().stream()
                    .filter(finding -> finding.kind().equals(kind))
                    .filter(test)
                    .findFirst();
        });
    }

    public void awaitResolved(Finding finding, int seconds) {
        Await.until(finding.kind() + " to be resolved", seconds, () -> {
            Await.pause(1000);
            return incidents().stream()
                    .anyMatch(incident ->
                            Objects.equals(finding.incident(), incident.id()) && incident.resolvedMillis() != null);
        });
    }

    /** Previews a fix and makes it, as the console does, and gives what the agent says it did. */
    public String fix(Fix fix) {
        ask(new Request.PreviewFix(1, fix), FixPlan.class);
        return ask(new Request.ApplyFix(1, fix, "staged in the lab", "lab"), FixResult.class)
                .summary();
    }

    /** The events after a number. */
    public List<Event> events(long afterSeq) {
        return firstAfter(null).stream().filter(event -> event.seq() > afterSeq).toList();
    }

    /** All of them, however many, as a client that resumes gets them. */
    public List<Event> eventsAfter(Event.@Nullable Cursor cursor) {
        List<Event> all = new ArrayList<>();
        for (List<Event> page = firstAfter(cursor);
                !page.isEmpty();
                page = firstAfter(all.get(all.size() - 1).cursor())) all.addAll(page);
        return all;
    }

    /** The agent sends as much of its journal as fits its buffer before it answers. */
    private List<Event> firstAfter(Event.@Nullable Cursor cursor) {
        try {
            return converse(new Request.Subscribe(1, cursor)).stream()
                    .filter(AgentMessage.Journaled.class::isInstance)
                    .map(message -> ((AgentMessage.Journaled) message).event())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Sets the default policy with these keys changed, for running jobs too. Single quotes stand for double ones. */
    public void policy(String changes) {
        ask(new Request.SetPolicy(1, overDefault(changes), null, true, "lab", null, null), PolicyState.class);
    }

    /** Sets a policy, and waits until the startd has our expressions if it needs them, or has lost them if not. */
    public void enforce(Guest guest, String changes) {
        policy(changes);
        boolean needed = PolicyJson.change(Policy.DEFAULT, overDefault(changes)).enforces();
        Await.until(
                "the startd to follow the policy",
                120,
                () -> needed == guest.succeeds("condor_config_val -startd PREEMPT | grep -q slotwarden"));
    }

    public PolicyPreview preview(String changes) {
        return ask(new Request.PreviewPolicy(1, overDefault(changes), 24), PolicyPreview.class);
    }

    private static JsonNode overDefault(String changes) {
        Policy policy = PolicyJson.parse(("{" + changes.replace('\'', '"') + "}").getBytes(UTF_8), "the test's policy");
        return PolicyJson.write(policy);
    }

    public void act(String runId, String action, @Nullable Long limitBytes, @Nullable String reason) {
        tell(new Request.Act(1, runId, action, limitBytes, null, reason, "lab"));
    }

    /** For a request that has no result. */
    public void tell(Request request) {
        try {
            reply(request);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
