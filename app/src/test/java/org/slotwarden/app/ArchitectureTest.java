package org.slotwarden.app;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Data flows one way: read, judge, act, record, serve; then connect, fleet, views. */
class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("org.slotwarden");

    private static void forbid(String from, String... to) {
        noClasses()
                .that()
                .resideInAPackage(from)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(to)
                .check(CLASSES);
    }

    @Test
    void coreHasNoWritesSocketsThreadsOrClock() {
        forbid("..slotwarden.core..", "java.net..", "java.nio.channels..", "java.util.concurrent..");
        noClasses()
                .that()
                .resideInAPackage("..slotwarden.core..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java.lang.(Thread|ProcessBuilder)|java.io.File(OutputStream|Writer)")
                .orShould()
                .callMethodWhere(target(owner(type(Files.class)))
                        .and(target(nameMatching(
                                "write.*|create.*|delete.*|move|copy|set.*|newOutputStream|newBufferedWriter"))))
                .orShould()
                .callMethodWhere(target(nameMatching("currentTimeMillis|nanoTime|now")))
                .check(CLASSES);
    }

    @Test
    void judgingReadsNoFile() {
        for (String judge :
                List.of("enforce", "oom", "stuck", "run", "view", "containment", "cache", "reserve", "condor"))
            forbid("..core." + judge + "..", "..core.files..", "..core.kernel..", "java.nio.file..");
    }

    @Test
    void fewClassesKnowHtcondor() {
        String allowed = String.join(
                "|",
                // Wiring, and commands that report on HTCondor itself.
                "daemon.Agent",
                "daemon.node.(NodeAccess|ReadOnlyNode)",
                "daemon.cli.*",
                "core.inspect.*",
                "core.explain.LogExplainer",
                // The policy's knob keys.
                "core.policy.(Policy|PolicyBuilder|PolicyJson|PolicyKeys)",
                // Those that fetch its answers and carry them to its detectors.
                "daemon.watch.(Sampler|SurveyWatch|ReserveWatch|KillWatch|Snapshot)",
                "daemon.history.StartdHistoryReader",
                "core.view.NodeView(Builder)?",
                // What it does about an OOM kill, and the ad for its cron job.
                "core.oom.(KillContext|KillLedger|OomVerdict|UserspaceKill)",
                "daemon.publish.(HealthAd|PeakFeed|Publisher)");
        noClasses()
                .that()
                .resideInAnyPackage("..slotwarden.core..", "..slotwarden.daemon..")
                .and()
                .resideOutsideOfPackage("..condor..")
                .and()
                .haveNameNotMatching("org.slotwarden.(" + allowed + ")([$].*)?")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..condor..")
                .check(CLASSES);
    }

    @Test
    void onlyEnforcementAndFixesAct() {
        noClasses()
                .that()
                .resideInAnyPackage("..daemon.watch..", "..daemon.journal..", "..daemon.history..", "..daemon.serve..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(".*(Actuator|Repairer|JobEnder|CondorControl|JobQueue)")
                .check(CLASSES);
        forbid("..daemon.act..", "..daemon.enforce..", "..daemon.watch..", "..daemon.journal..", "..daemon.serve..");
        forbid("..daemon.journal..", "..daemon.enforce..", "..daemon.watch..", "..daemon.serve..");
        forbid("..daemon.enforce..", "..daemon.watch..", "..daemon.serve..");
    }

    @Test
    void theConsoleReachesTheAgentsCodeOnlyFromItsDemo() {
        noClasses()
                .that()
                .resideInAPackage("..slotwarden.app..")
                .and()
                .resideOutsideOfPackage("..app.demo..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..slotwarden.daemon..", "..slotwarden.simulator..")
                .check(CLASSES);
    }

    @Test
    void onlyViewsKnowJavaFx() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..app.view..", "..slotwarden.styles..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("javafx..")
                .check(CLASSES);
        forbid("..app.connect..", "..app.fleet..", "..app.view..");
        forbid("..app.ssh..", "..app.connect..", "..app.fleet..", "..app.view..");
        noClasses()
                .that()
                .resideOutsideOfPackages("..app.view..", "..app.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("..app.view..")
                .check(CLASSES);
    }

    @Test
    void noFeaturesDependOnEachOtherInACircle() {
        for (String module : List.of("protocol", "core", "daemon", "app", "app.view"))
            slices().matching("org.slotwarden." + module + (module.startsWith("app") ? ".(*).." : ".(**)"))
                    .should()
                    .beFreeOfCycles()
                    .check(CLASSES);
    }
}
