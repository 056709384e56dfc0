package org.slotwarden.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.model.PolicyPreview;
import org.slotwarden.protocol.model.SiteOutcomes;
import org.slotwarden.protocol.model.SubmitRules;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.simulator.model.ModelConfig;
import org.slotwarden.simulator.model.ModelJob;
import org.slotwarden.simulator.model.NodeSetup;
import org.slotwarden.simulator.model.Workload;

/** What a preview says of the site's own rules. The lab shows that HTCondor evaluates them as the model is told to here. */
class SiteRulesTest {
    private static final NodeSetup NODE = NodeSetup.of(8 * GIB);
    private static final String MATCH = "'mode':'hard','limitBase':'htcondor','swap':'ignore'";
    private static final String RELEASE = "HoldReasonCode == 34";
    private static final String REMOVE =
            "ResidentSetSize > 1000 * RequestMemory || (JobStatus == 5 && time() - EnteredCurrentStatus > 1800)";
    private static final String OWN_RULE = "MemoryUsage > 2 * RequestMemory";

    private static Rig site(NodeSetup setup) {
        Rig rig = new Rig(setup);
        ModelConfig config = rig.node.kernel().config();
        config.define("3 * Memory", ad -> 3 * ad.path("Memory").asLong());
        config.define(RELEASE, ad -> ad.path("HoldReasonCode").asInt() == 34 ? 1 : 0);
        config.define(
                OWN_RULE,
                ad -> ad.path("MemoryUsage").asLong()
                                > 2 * ad.path("RequestMemory").asLong()
                        ? 1
                        : 0);
        config.define(
                REMOVE,
                ad -> ad.path("ResidentSetSize").asLong()
                                        > 1000 * ad.path("RequestMemory").asLong()
                                || (ad.path("JobStatus").asInt() == 5
                                        && rig.time.epochMillis() / 1000
                                                        - ad.path("EnteredCurrentStatus")
                                                                .asLong()
                                                > 1800)
                        ? 1
                        : 0);
        rig.time.pass(5000);
        return rig;
    }

    private static NodeSetup limitedBy(String expression) {
        return NODE.with("CGROUP_MEMORY_LIMIT_POLICY", "custom").with("CGROUP_HARD_MEMORY_LIMIT_EXPR", expression);
    }

    private static PolicyPreview preview(Rig rig, String changes, SubmitRules... submitNodes) {
        return rig.admin.ask(
                new Request.PreviewPolicy(1, Rig.json(changes), null, List.of(submitNodes)), PolicyPreview.class);
    }

    @Test
    void aThreefoldLimitIsToldAndAStricterPolicyIsWarnedOf() {
        Rig rig = site(limitedBy("3 * Memory"));

        PolicyPreview strict = preview(rig, "'mode':'hard'");
        assertThat(strict.site().lines())
                .startsWith(
                        "Today, a job that grows to 110% of its request runs on.",
                        "With this policy, it is held at 100% with code 34.",
                        "Today, a job that grows to 300% of its request is held at 300% with code 34.",
                        "With this policy, it is held at 100% with code 34.");
        assertThat(strict.warnings())
                .extracting(Finding::summary)
                .containsExactly(
                        "This policy holds jobs at 100% of their request. Without Slotwarden, this site lets them reach 300%.");

        PolicyPreview matched = preview(rig, MATCH);
        assertThat(matched.site().outcomes())
                .allMatch(outcome -> outcome.today().equals(outcome.next()));
        assertThat(matched.warnings()).isEmpty();
    }

    @Test
    void matchingKeepsEachJobsOwnLimitAndFreesItsCache() {
        Rig rig = site(limitedBy("3 * Memory"));
        rig.policy(MATCH, false);
        ModelJob within = rig.start(Workload.of("alice", 256, 700, 400).withCacheMiB(2000));
        ModelJob over = rig.start(Workload.of("alice", 256, 800, 400));
        rig.node.kernel().config().override("CGROUP_MEMORY_LIMIT_POLICY", "none");
        ModelJob unlimited = rig.start(Workload.of("bob", 256, 2000, 400));
        rig.time.pass(30_000);

        assertThat(Stream.of(within, over, unlimited).map(ModelJob::fate)).containsExactly(null, "oom-killed", null);
        assertThat(within.limit().bytes()).isGreaterThan(2700 * MIB);
        assertThat(unlimited.limit()).isEqualTo(Limit.UNLIMITED);
        assertThat(preview(rig, "'limitBase':'provisioned'").warnings())
                .anyMatch(warning -> warning.summary().endsWith("own kernel limit would: " + within.id() + "."));
    }

    @Test
    void aConnectedScheddsRemovalComesFirstAndARaisedMemoryIsNamed() {
        Rig rig = site(NODE.with("CGROUP_MEMORY_LIMIT_POLICY", "soft")
                .with("MEMORY", "12288")
                .with("RESERVED_MEMORY", "0"));
        SubmitRules schedd = new SubmitRules("submit1", Map.of("SYSTEM_PERIODIC_REMOVE", REMOVE));

        assertThat(preview(rig, MATCH).site().outcomes().get(0).today())
                .isEqualTo("runs on, unless the node runs out of memory: HTCondor hands out 1.5 times what it has");
        PolicyPreview strict = preview(rig, "'mode':'hard'", schedd);
        assertThat(strict.site().outcomes().get(0))
                .isEqualTo(
                        new SiteOutcomes.Outcome(
                                110,
                                "is removed by SYSTEM_PERIODIC_REMOVE on submit1, which acts from about 98%",
                                "is held at 100% with code 21, subcode 9001, unless SYSTEM_PERIODIC_REMOVE on submit1 removes it first, from about 98%; once it is held, SYSTEM_PERIODIC_REMOVE on submit1 removes it after about 30 min"));
        assertThat(strict.warnings()).extracting(Finding::kind).containsExactly("config.site-rule");
        assertThat(preview(rig, MATCH, schedd).warnings()).isEmpty();
    }

    @Test
    void aRuleOnAFigureThatOnlyTheScheddHasActsOnceTheJobIsHeld() {
        String raw = "ResidentSetSize_RAW > 1000 * RequestMemory";
        Rig rig = site(NODE.with("CGROUP_MEMORY_LIMIT_POLICY", "soft"));
        rig.node
                .kernel()
                .config()
                .define(
                        raw,
                        ad -> ad.path("ResidentSetSize_RAW").asLong()
                                        > 1000 * ad.path("RequestMemory").asLong()
                                ? 1
                                : 0);
        PolicyPreview strict =
                preview(rig, "'mode':'hard'", new SubmitRules("ap1", Map.of("SYSTEM_PERIODIC_REMOVE", raw)));
        String removed = "it is removed by SYSTEM_PERIODIC_REMOVE on ap1, which acts from about 98%";
        assertThat(strict.site().outcomes().get(0).today())
                .startsWith("runs on")
                .endsWith("if it is ever held or evicted, " + removed);
        assertThat(strict.site().outcomes().get(0).next()).endsWith("once it is held, " + removed);
        assertThat(strict.warnings()).extracting(Finding::kind).containsExactly("config.stricter", "config.site-rule");
    }

    @Test
    void aLocalReleaseRuleIsWarnedOfOnlyWhereTheCodeWouldNotSuitIt() {
        Rig rig = site(NODE.with("DAEMON_LIST", "MASTER STARTD SCHEDD")
                .with("SYSTEM_PERIODIC_RELEASE_NAMES", "memory")
                .with("SYSTEM_PERIODIC_RELEASE_MEMORY", RELEASE));

        PolicyPreview auto = preview(rig, "'mode':'hard'");
        assertThat(auto.site().outcomes().get(0).next())
                .isEqualTo(
                        "is held at 100% with code 34; once it is held, SYSTEM_PERIODIC_RELEASE_MEMORY on wn001 releases it");
        assertThat(auto.warnings()).isEmpty();
        assertThat(preview(rig, "'mode':'hard','holdCode':9001").warnings())
                .extracting(Finding::kind)
                .containsExactly("config.hold-code");
        assertThat(preview(rig, "'mode':'hard','htcondor.CGROUP_MEMORY_LIMIT_POLICY':'none'")
                        .warnings())
                .extracting(Finding::kind)
                .contains("config.hold-code");
    }

    @Test
    void runningJobsOwnRulesAreTriedAndWhatGivesNoAnswerIsNamed() {
        Rig rig = site(limitedBy("ifThenElse(IsGrid, 2, 1) * Memory"));
        ModelJob known = rig.start(Workload.of("alice", 256, 50, 100));
        ModelJob odd = rig.start(Workload.of("bob", 256, 50, 100));
        rig.node.condor().setExpression(known, "PeriodicRemove", OWN_RULE);
        rig.node.condor().setExpression(odd, "PeriodicHold", "MemoryUsage > Quota");
        rig.time.pass(5000);

        PolicyPreview preview = preview(
                rig,
                "'mode':'soft'",
                new SubmitRules("submit1", Map.of("SYSTEM_PERIODIC_HOLD", "ImageSize > Other")),
                new SubmitRules("submit2", null));

        assertThat(preview.site().outcomes().get(0).today())
                .endsWith("CGROUP_HARD_MEMORY_LIMIT_EXPR, which could not be evaluated");
        assertThat(preview.site().notes())
                .containsExactly(
                        "These running jobs have a periodic_hold that tests their memory, and that could not be evaluated: "
                                + odd.id() + ".",
                        "These running jobs would be removed at 300% of their request by their own periodic_remove, under any policy: "
                                + known.id() + ".",
                        "The rules of the submit node submit2 could not be read.");
        assertThat(preview.warnings())
                .singleElement()
                .matches(warning -> warning.summary()
                        .endsWith(": CGROUP_HARD_MEMORY_LIMIT_EXPR; SYSTEM_PERIODIC_HOLD on submit1."));
    }

    @Test
    void countingSwapIsStricterThanASiteThatLetsJobsSwap() {
        Rig rig = site(NODE.withSwapBytes(GIB).with("DISABLE_SWAP_FOR_JOB", "false"));

        assertThat(preview(rig, "'mode':'hard'").warnings())
                .singleElement()
                .matches(
                        warning -> warning.summary().endsWith("pages them out to swap at 100%, and lets them run on."));
        assertThat(preview(rig, MATCH).site().outcomes())
                .allMatch(outcome -> outcome.next().equals("is paged out to swap at 100%, and runs on")
                        && outcome.next().equals(outcome.today()));
    }

    @Test
    void aRuleThatOnlyFreedCacheCouldReachIsWarnedOf() {
        Rig rig = site(NODE.running("23.9.6", 2));

        assertThat(preview(rig, MATCH, new SubmitRules("submit1", Map.of("SYSTEM_PERIODIC_HOLD", OWN_RULE)))
                        .warnings())
                .anyMatch(warning -> warning.summary()
                        .startsWith("SYSTEM_PERIODIC_HOLD on submit1 may hold jobs for their page cache"));
    }
}
