package org.slotwarden.daemon.act;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.files.DirectoryFiles;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.files.DirectoryStore;
import org.slotwarden.daemon.node.MadeUpCgroups;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.protocol.model.KernelLimits;
import org.slotwarden.protocol.model.Limit;

/** Which files get written, on a plain directory tree. */
class KernelActuatorTest {
    private static final String PATH = "/htcondor/condor_x_slot1_1@wn1";

    @TempDir
    Path root;

    private Path directory;
    private KernelActuator actuator;
    private SlotCgroup cgroup;

    @BeforeEach
    void makeSlot() throws IOException {
        Files.writeString(
                Files.createDirectories(root.resolve("proc/self")).resolve("mountinfo"),
                "1 1 0:1 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
        directory = root.resolve("sys/fs/cgroup" + PATH);
        fill();
        FileSampleSource source = new FileSampleSource(new DirectoryFiles(root), SlotNames.CONDOR);
        cgroup = source.sample(true).slots().get(0).cgroup();
        actuator = new KernelActuator(root, source, new DirectoryStore(root.resolve("frozen"), false, "rw-------"));
    }

    private void fill() throws IOException {
        Files.writeString(Files.createDirectories(directory).resolve("memory.max"), "max");
        Files.writeString(directory.resolve("cgroup.freeze"), "1");
    }

    /** A script stands for systemd-run, and notes what it was asked. */
    private void thawScript(int timerStatus, String argument) throws IOException {
        Path timer = Files.createDirectories(root.resolve("bin")).resolve("systemd-run");
        Files.writeString(timer, "#!/bin/sh\necho \"$@\" >\"$0.asked\"\nexit " + timerStatus + "\n");
        Files.setPosixFilePermissions(timer, PosixFilePermissions.fromString("rwx------"));
        Commands.run(
                        10,
                        "env",
                        "PATH=" + root.resolve("bin") + ":" + System.getenv("PATH"),
                        "SLOTWARDEN_RUN_DIR=" + root,
                        System.getProperty("slotwarden.checkout")
                                + "/installers/agent/root/usr/libexec/slotwarden/thaw",
                        argument)
                .orThrow();
    }

    private void freezeForAHold(long millis) throws IOException {
        Files.writeString(root.resolve("proc/uptime"), Files.readString(Path.of("/proc/uptime")));
        actuator.freeze(cgroup);
        actuator.keepFrozen(cgroup, millis);
    }

    @Test
    void aHoldStaysFrozenUntilItsTimeIsUp() throws IOException {
        freezeForAHold(3_600_000);
        thawScript(0, "");
        actuator.thawAllBut(Set.of(cgroup));
        assertThat(directory.resolve("cgroup.freeze")).hasContent("1");
        assertThat(root.resolve("bin/systemd-run.asked"))
                .content()
                .containsPattern("--on-active=3[56]\\d\\d .*thaw due");

        actuator.keepFrozen(cgroup, 0);
        thawScript(0, "due");
        assertThat(directory.resolve("cgroup.freeze")).hasContent("0");
        assertThat(root.resolve("frozen")).isEmptyDirectory();
    }

    @Test
    void withNoTimerAHoldIsThawedAtOnce() throws IOException {
        freezeForAHold(3_600_000);
        thawScript(1, "");
        assertThat(directory.resolve("cgroup.freeze")).hasContent("0");
    }

    private void listRunningJobForExit() throws IOException {
        Files.writeString(directory.resolve("cgroup.freeze"), "0\n");
        actuator.pauseAtExit(Set.of(cgroup));
    }

    @Test
    void aListedJobIsPausedFromTheAgentsExitUntilTheNextAgentEnforces() throws IOException {
        listRunningJobForExit();
        thawScript(0, "due");
        assertThat(directory.resolve("cgroup.freeze")).hasContent("0");
        thawScript(0, "");
        assertThat(root.resolve("bin/systemd-run.asked")).content().containsPattern("--on-active=121 .*thaw due");
        thawScript(0, "");
        assertThat(actuator.thawAllBut(Set.of(cgroup))).isZero();
        assertThat(directory.resolve("cgroup.freeze")).hasContent("1");

        assertThat(actuator.thawAllBut(Set.of())).isEqualTo(1);
        assertThat(directory.resolve("cgroup.freeze")).hasContent("0");
        assertThat(root.resolve("frozen")).isEmptyDirectory();
    }

    @Test
    void theSlotsNextJobIsNotPausedInAListedJobsPlace() throws IOException {
        listRunningJobForExit();
        Files.move(directory, root.resolve("ended"));
        Files.writeString(Files.createDirectories(directory).resolve("cgroup.freeze"), "0\n");
        thawScript(0, "");
        assertThat(directory.resolve("cgroup.freeze")).hasContent("0");
    }

    @Test
    void withNoTimerAListedJobRunsOn() throws IOException {
        listRunningJobForExit();
        thawScript(1, "");
        assertThat(directory.resolve("cgroup.freeze")).hasContent("0");
        assertThat(root.resolve("frozen")).isEmptyDirectory();
    }

    @Test
    void aListedJobThatHtcondorHasSuspendedStaysSuspended() throws IOException {
        listRunningJobForExit();
        Files.writeString(directory.resolve("cgroup.freeze"), "1\n");
        thawScript(0, "");
        assertThat(actuator.thawAllBut(Set.of())).isZero();
        assertThat(directory.resolve("cgroup.freeze")).hasContent("1");
    }

    @Test
    void theTimerLeavesARunningAgentsFreezeAlone() throws IOException {
        actuator.freeze(cgroup);
        thawScript(0, "due");
        assertThat(directory.resolve("cgroup.freeze")).hasContent("1");
    }

    @Test
    void aKillThatTheKernelDidNotCountHasFailedAndLeavesTheLimit() throws IOException {
        Files.writeString(directory.resolve("cgroup.procs"), "20\n");
        assertThatThrownBy(() -> actuator.oomKill(cgroup, () -> true)).hasMessageContaining("killed nothing");
        assertThat(directory.resolve("memory.max")).hasContent("max");
    }

    @Test
    void aKillThatIsNoLongerWantedLeavesTheLimit() throws IOException {
        assertThat(actuator.oomKill(cgroup, () -> false)).isFalse();
        assertThat(directory.resolve("memory.max")).hasContent("max");
    }

    @Test
    void theUnitsScriptUndoesARecordedFreeze() throws IOException {
        actuator.freeze(cgroup);
        thawScript(0, "");
        assertThat(directory.resolve("cgroup.freeze")).hasContent("0");
        assertThat(root.resolve("frozen")).isEmptyDirectory();
    }

    private MadeUpCgroups withShell() throws IOException {
        Files.move(directory, root.resolve("unused"));
        MadeUpCgroups node = new MadeUpCgroups(root);
        node.cgroup(MadeUpCgroups.SLOT, 20, 0);
        node.cgroup(MadeUpCgroups.SHELL, 30, 0);
        FileSampleSource source = node.source();
        cgroup = source.sample(true).slots().get(0).cgroup();
        actuator = new KernelActuator(root, source, new DirectoryStore(root.resolve("frozen"), false, "rw-------"));
        return node;
    }

    private static List<String> both(MadeUpCgroups node, String file) throws IOException {
        return List.of(
                Files.readString(node.file(MadeUpCgroups.SLOT, file)),
                Files.readString(node.file(MadeUpCgroups.SHELL, file)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aShellBesideItsSlotIsFrozenAndThawedWithIt(boolean byScript) throws IOException {
        MadeUpCgroups node = withShell();
        freezeForAHold(3_600_000);
        thawScript(0, "");
        actuator.thawAllBut(Set.of(cgroup));
        assertThat(both(node, "cgroup.freeze")).containsExactly("1", "1");

        if (byScript) thawScript(0, "all");
        else actuator.thaw(cgroup);
        assertThat(both(node, "cgroup.freeze")).allMatch(text -> text.startsWith("0"));
        assertThat(root.resolve("frozen")).isEmptyDirectory();
    }

    @Test
    void aJobThatHtcondorHadSuspendedStaysSoWhenItsShellIsThawed() throws IOException {
        MadeUpCgroups node = withShell();
        Files.writeString(node.file(MadeUpCgroups.SLOT, "cgroup.freeze"), "1");
        actuator.freeze(cgroup);
        actuator.thaw(cgroup);

        assertThat(both(node, "cgroup.freeze")).containsExactly("1", "0");
    }

    @Test
    void aShellsLimitNeverPassesForItsSlotsAndIsNeverWrittenBelowItsCharge() throws IOException {
        MadeUpCgroups node = withShell();
        Files.writeString(node.file(MadeUpCgroups.SLOT, "memory.max"), "9000");
        FileSampleSource source = node.source();
        source.sample(true);
        assertThat(source.limits(cgroup).memory()).isEqualTo(new Limit(9000));
        assertThat(source.shellHasOtherLimit(cgroup, source.limits(cgroup))).isTrue();
        actuator.setLimits(cgroup, new KernelLimits(new Limit(9000), null, null, null));
        assertThat(source.shellHasOtherLimit(cgroup, source.limits(cgroup))).isFalse();

        Files.writeString(node.file(MadeUpCgroups.SHELL, "memory.current"), "8000");
        assertThatThrownBy(() -> actuator.setLimits(cgroup, new KernelLimits(new Limit(7000), null, null, null)))
                .hasMessageContaining("shell");
        assertThat(both(node, "memory.max")).containsExactly("9000", "9000");
    }

    @Test
    void aShellGetsItsSlotsLimitsUntilItHasGone() throws IOException {
        MadeUpCgroups node = withShell();
        actuator.setLimits(cgroup, new KernelLimits(new Limit(5000), null, null, null));
        assertThatThrownBy(() -> actuator.oomKill(cgroup, () -> true)).hasMessageContaining("killed nothing");
        assertThat(both(node, "memory.max")).containsExactly("5000", "5000");

        Files.move(node.file(MadeUpCgroups.SHELL, ""), root.resolve("gone"));
        actuator.setLimits(cgroup, new KernelLimits(new Limit(6000), null, null, null));
        assertThat(node.file(MadeUpCgroups.SLOT, "memory.max")).hasContent("6000");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theSlotsNextJobIsNeverWrittenTo(boolean byScript) throws IOException {
        actuator.freeze(cgroup);
        Files.move(directory, root.resolve("old"));
        fill();
        assertThatThrownBy(() -> actuator.oomKill(cgroup, () -> true)).isInstanceOf(NoSuchFileException.class);
        if (byScript) thawScript(0, "");
        else actuator.thawAllBut(Set.of());
        assertThat(directory.resolve("memory.max")).content().isNotEqualTo("0");
        assertThat(directory.resolve("cgroup.freeze")).hasContent("1");
        assertThat(root.resolve("frozen")).isEmptyDirectory();
    }
}
