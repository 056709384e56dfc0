package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.condor.hold.HoldConfig;
import org.slotwarden.core.enforce.EndRequest;
import org.slotwarden.protocol.model.Finding;

/** How a job is ended, and what happens when the startd will not do it. */
abstract class EndingScenarios extends LabTest {
    EndingScenarios(SharedGuest shared) {
        super(shared);
    }

    @Test
    @RunsOn({Layout.V2, Layout.V1})
    void anOperatorCanFreezeThawRelimitRequeueAndHold() {
        given("", "'mode':'hard'");
        LabJob job = pool.start("alice", 128, "anon 50 0 sleep 600");
        String first = agent.slot(job).runId();
        agent.act(first, "freeze", null, null);
        assertThat(job.frozen()).isTrue();
        agent.act(first, "thaw", null, null);
        assertThat(job.frozen()).isFalse();
        agent.act(first, "set-limit", GIB, null);
        Await.until("the ceiling to follow", 30, () -> job.kernelLimitBytes() > GIB);

        agent.act(first, "requeue", null, null);
        String second = Await.value(
                "the job's next run",
                150,
                () -> Optional.of(agent.slot(job).runId()).filter(id -> !id.equals(first)));
        assertThatThrownBy(() -> agent.act(first, "hold", null, null)).hasMessageContaining("has ended");
        assertThat(agent.slot(job).limitBytes()).isEqualTo(128 * MIB);

        agent.act(second, "hold", null, "50% \"over\" $(LOCAL_DIR) $ENV(HOME) naïve\\\nPREEMPT = true \\");
        assertThat(job.awaitHold(90).reason())
                .endsWith(
                        "Held by lab, an operator of the execute node: 50% 'over' $(LOCAL_DIR) $ENV(HOME) naïve/ PREEMPT = true /");
        assertThat(job.starts()).isEqualTo(2);
    }

    @Test
    @RunsOn({Layout.V2, Layout.NEXT})
    void whereHtcondorSetsNoLimitAJobGetsTheHoldThatItsOwnRulesWaitFor() {
        given(NO_LIMITS, "'mode':'hard'");
        String steps = "await " + AT + "go anon 400 50";
        List<LabJob> jobs = pool.start(
                Pool.Spec.of("alice", 256, steps).with("periodic_release = HoldReasonCode == 13"),
                Pool.Spec.of("bob", 256, steps)
                        .with("periodic_release = HoldReasonCode == 34")
                        .with("request_memory = ifThenElse(LastHoldReasonCode =?= 34, 600, 256)"));
        jobs.forEach(agent::slot);
        assertThat(agent.preview("'mode':'hard','holdCode':9001").warnings())
                .anyMatch(warning -> warning.summary()
                        .endsWith("subcode 9001: " + jobs.get(1).id() + "."));
        pool.signal("go");
        if (layout() == Layout.NEXT) {
            LabJob retried = pool.submit(Pool.Spec.of("alice", 256, steps).with("retry_request_memory = 600"))
                    .get(0);
            Await.until("the retry to complete", 300, retried::completed);
            assertThat(retried.starts()).isEqualTo(2);
            assertThat(recorded("action.hold")).extracting(Finding::jobId).containsOnlyOnce(retried.id());
        }
        jobs.get(0).awaitHold(120);
        assertThat(jobs.get(0).queued("HoldReasonCode HoldReasonSubCode")).isEqualTo("21 9001");
        assertThat(jobs.get(1).awaitHold(120).code()).isEqualTo(LabJob.HELD_FOR_OOM);
        Await.until("the released job to complete", 300, jobs.get(1)::completed);
        assertThat(jobs.get(1).starts()).isEqualTo(2);
        assertThat(recorded("oom."))
                .singleElement()
                .matches(kill -> kill.summary().contains("killed on purpose")
                        && kill.ownerNote().contains("its limit is 256 MiB"));
        assertThat(recorded("action.fallback"))
                .singleElement()
                .matches(kill -> kill.summary().contains("HTCondor's own hold, code 34"));
    }

    @Test
    @RunsOn({Layout.V2, Layout.NEXT})
    void aHostileJobIdStaysTextInTheStartdsExpressions() {
        given("", "'mode':'observe'");
        String id = "x\" || true || \"$(LOCAL_DIR)\\ #1.0#5";
        guest.write(
                AT + "flags",
                HoldConfig.render(
                        List.of(new EndRequest(id, 7, "why", null, null, null)),
                        new PolicyKnobs(new TreeMap<>()),
                        false));
        String preempt = guest.run("CONDOR_CONFIG=" + AT + "flags condor_config_val PREEMPT");
        String ads =
                "[Name=\"hit\";JobStart=7;GlobalJobId=%s]\n[Name=\"next-run\";JobStart=8;GlobalJobId=%1$s]\n[Name=\"other\";JobStart=7;GlobalJobId=\"x\"]\n";
        guest.write(AT + "ads", ads.formatted(new TextNode(id)));
        assertThat(guest.run("condor_status -ads:new " + AT + "ads -constraint " + Guest.quote(preempt) + " -af Name"))
                .isEqualTo("hit");
    }

    @Test
    @RunsOn({Layout.V2, Layout.NEXT})
    void theSitesOwnPolicyStillWorksAndAUserCannotTriggerOurs() {
        given(
                "PREEMPT = TARGET.Naughty =?= true\nWANT_HOLD = TARGET.Naughty =?= true\nWANT_HOLD_REASON = \"The site's own reason\"",
                "'mode':'hard'");
        LabJob innocent = pool.start("alice", 128, "sleep 600");
        guest.succeeds(
                "printf 'SLOTWARDEN_END = true\\nSLOTWARDEN_HOLD = true\\n' | runuser -u bob -- condor_update_machine_ad");
        assertThat(guest.succeeds("runuser -u bob -- touch /run/slotwarden/holds.conf /run/slotwarden/x"))
                .isFalse();
        assertThat(guest.run("runuser -u bob -- slotwarden-agent policy show 2>&1 || true"))
                .contains("add that user to the group slotwarden");
        // It can be held before its log says that it started.
        LabJob naughty = pool.submit(Pool.Spec.of("bob", 128, "sleep 600").with("+Naughty = true"))
                .get(0);
        assertThat(naughty.awaitHold(180).reason()).endsWith("The site's own reason");
        assertThat(innocent.undisturbed()).isTrue();
    }

    @Test
    @RunsOn({Layout.V2, Layout.V1})
    void aJobThatTheStartdDoesNotHoldInTimeIsKilledByTheKernel() {
        given(NO_LIMITS, "'mode':'hard','holdTimeoutSeconds':10");
        LabJob bystander = pool.start("bob", 128, "anon 100 0 sleep 600");
        LabJob job = ready("alice", 128, "child write data 60 anon 400 50 sleep 600");
        guest.run("pkill -STOP -x condor_startd");
        pool.signal("go");
        assertThat(awaitRecorded("action.fallback", 60).summary()).contains("did not hold it in 10 s");
        assertThat(awaitRecorded("oom.", 60).jobId()).isEqualTo(job.id());
        guest.run("pkill -CONT -x condor_startd");
        assertThat(job.awaitHold(90).code()).isEqualTo(LabJob.HELD_FOR_OOM);
        assertThat(bystander.undisturbed()).isTrue();
        assertThat(recorded("job.cache-starved")).isEmpty();
        awaitRoute();
    }

    @Test
    @RunsOn(Layout.V2)
    void withoutOurExpressionsNoHoldStartsAndTheCeilingStands() {
        given(NO_LIMITS, "'mode':'observe'");
        guest.run("echo 'PREEMPT = false' >/etc/condor/config.d/zz-late");
        try {
            agent.policy("'mode':'hard'");
            assertThat(agent.awaitOpen("agent.hold-route", 90).summary())
                    .contains("PREEMPT", "/etc/condor/config.d/zz-late");
            LabJob job = ready("alice", 128, "anon 900 100 sleep 600");
            pool.signal("go");
            assertThat(job.awaitHold(90).code()).isEqualTo(LabJob.HELD_FOR_OOM);
            assertThat(recorded("action.hold")).isEmpty();
        } finally {
            guest.run("rm /etc/condor/config.d/zz-late");
        }
        awaitRoute();
    }

    @Test
    @RunsOn({Layout.V2, Layout.NEXT})
    void aBrokenSiteConfigurationIsNeverHandedToTheStartd() {
        given("", "'mode':'observe'");
        String startd = guest.run("pgrep -x condor_startd");
        guest.run("echo 'this is no statement' >/etc/condor/config.d/60-broken");
        try {
            agent.policy("'mode':'hard'");
            assertThat(agent.awaitOpen("agent.hold-route", 90).summary()).contains("60-broken");
        } finally {
            guest.run("rm /etc/condor/config.d/60-broken");
        }
        awaitRoute();
        assertThat(guest.run("pgrep -x condor_startd")).isEqualTo(startd);
    }

    @Test
    @RunsOn(Layout.V2)
    void pastTheHourlyCapAJobIsLeftToItsCeiling() {
        given(NO_LIMITS, "'mode':'hard','maxEndingsPerHour':0");
        LabJob job = ready("alice", 128, "anon 150 0 await " + AT + "more anon 900 100 sleep 600");
        pool.signal("go");
        agent.awaitOpen("agent.ending-cap", 60);
        assertThat(job.frozen()).isFalse();
        pool.signal("more");
        assertThat(job.awaitHold(90).code()).isEqualTo(LabJob.HELD_FOR_OOM);
    }

    private void awaitRoute() {
        Await.until(
                "holds to work again",
                120,
                () -> agent.report().findings().stream()
                        .noneMatch(finding -> finding.kind().equals("agent.hold-route")));
    }
}
