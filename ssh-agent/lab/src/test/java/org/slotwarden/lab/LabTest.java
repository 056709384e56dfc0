package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestWatcher;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;

/** Tests that share one guest. Each starts with an empty queue, no slot cgroups and a running agent. */
abstract class LabTest {
    static final String NO_LIMITS = "CGROUP_MEMORY_LIMIT_POLICY = none";
    static final String BY_STARTD = "'mode':'hard','holdCode':9001";
    /** HTCondor's default. The lab's personal pool has five seconds, which hides news that waits for the startd's next update. */
    static final String REAL_UPDATE_INTERVAL = "UPDATE_INTERVAL = 300";

    static final String AT = Guest.SCRATCH + "/";

    /** Boots a guest for the class that registers it and for all the classes nested in that. */
    static final class SharedGuest implements BeforeAllCallback, AfterAllCallback, ExecutionCondition, TestWatcher {
        private final Layout layout;
        private final Consumer<Guest> setUp;
        private int users;
        private Guest guest;
        private Pool pool;

        SharedGuest(Layout layout) {
            this(layout, guest -> {});
        }

        SharedGuest(Layout layout, Consumer<Guest> setUp) {
            this.layout = layout;
            this.setUp = setUp;
        }

        @Override
        public void beforeAll(ExtensionContext context) throws IOException {
            if (users++ > 0) return;
            guest = Guest.boot(layout);
            setUp.accept(guest);
            pool = new Pool(guest);
        }

        @Override
        public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
            return context.getTestMethod()
                            .map(method -> method.getAnnotation(RunsOn.class))
                            .map(runsOn -> List.of(runsOn.value()).contains(layout))
                            .orElse(true)
                    ? ConditionEvaluationResult.enabled(null)
                    : ConditionEvaluationResult.disabled("another guest runs this scenario");
        }

        @Override
        public void testSuccessful(ExtensionContext test) {
            System.out.println(LocalTime.now(ZoneId.systemDefault()).withNano(0) + " " + layout + " passed: "
                    + test.getDisplayName());
        }

        /** A whole run takes long, so each failure is told at once. */
        @Override
        public void testFailed(ExtensionContext test, Throwable cause) {
            System.out.println(layout + " FAILED: " + test.getDisplayName() + ": " + cause + " at "
                    + Arrays.stream(cause.getStackTrace())
                            .filter(frame -> frame.getClassName().endsWith("Scenarios"))
                            .toList());
        }

        @Override
        public void afterAll(ExtensionContext context) {
            if (--users == 0 && guest != null) guest.close();
        }
    }

    final Guest guest;
    final Pool pool;
    final AgentClient agent;
    private long startSeq;

    LabTest(SharedGuest shared) {
        guest = shared.guest;
        pool = shared.pool;
        agent = AgentClient.of(guest);
    }

    Layout layout() {
        return guest.layout();
    }

    @BeforeEach
    void mark() {
        startSeq = agent.events(0).stream().mapToLong(Event::seq).max().orElse(0);
    }

    @AfterEach
    void reset(TestInfo test) throws IOException {
        GuestLog.save(guest, test, 4);
        guest.run(
                "fsfreeze -u /slow; pkill -CONT -x condor_startd; systemctl stop 'lab-*'; pkill -KILL -x runaway; systemctl start slotwarden-agent; true");
        pool.clear();
        // HTCondor leaves a cgroup behind if its processes are slow to exit, and a later scenario would be told of it.
        guest.succeeds("find /sys/fs/cgroup -type d -path '*_var_lib_condor_execute_*' -delete");
        String faults = guest.run(
                "journalctl -q -u slotwarden-agent -p err -t slotwarden-agent -o cat; journalctl -q --rotate --vacuum-time=1s");
        assertThat(faults).as("faults that the agent logged").isEmpty();
    }

    /** The findings of this test's events that are of a kind, leaving out resolutions. */
    List<Finding> recorded(String kindPrefix) {
        return agent.events(startSeq).stream()
                .filter(event -> !event.type().equals(Event.RESOLVED))
                .map(Event::finding)
                .filter(finding -> finding.kind().startsWith(kindPrefix))
                .toList();
    }

    Finding awaitRecorded(String kindPrefix, int seconds) {
        return Await.value(
                "an event of kind " + kindPrefix,
                seconds,
                () -> recorded(kindPrefix).stream().findFirst());
    }

    /** Sets the site's configuration and our policy, and waits until the startd has caught up with both. */
    void given(String siteConfig, String policy) {
        pool.configure(siteConfig);
        if (layout() == Layout.NEXT) pool.favourStartd();
        agent.enforce(guest, policy);
    }

    /** Starts a job that waits for the signal "go" before its steps, and waits until the agent knows it. */
    LabJob ready(String user, int requestMiB, String steps) {
        LabJob job = pool.start(user, requestMiB, "await " + AT + "go " + steps);
        agent.slot(job);
        return job;
    }

    /** The job has HTCondor's own hold, and the journal has our verdict. */
    void assertHeldForItsOwnMemory(LabJob job, int limitMiB) {
        LabJob.Hold hold = job.awaitHold(150);
        assertThat(hold.code()).as(hold.reason()).isEqualTo(LabJob.HELD_FOR_OOM);
        Finding verdict = Await.value(
                "the verdict on job " + job.id(),
                60,
                () -> recorded("oom.job-limit").stream()
                        .filter(kill -> job.id().equals(kill.jobId()))
                        .findFirst());
        assertThat(verdict.summary())
                .contains("on purpose, by Slotwarden", "of its own memory", "its limit is " + limitMiB + " MiB");
    }

    void assertOnlyOurOwnKills() {
        assertThat(recorded("oom.")).allMatch(kill -> kill.summary().contains("on purpose, by Slotwarden"));
    }

    /** To within the slack of the kernel's counters. */
    void awaitUsed(LabJob job, long mib) {
        Await.until(
                "job " + job.id() + " to use " + mib + " MiB",
                90,
                () -> job.stat("anon", "total_rss") >= (mib - 2) * MIB);
    }
}
