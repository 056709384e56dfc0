package org.slotwarden.core.kernel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.files.MemoryFiles;

class ServiceDutiesTest {
    private static final String UNIT = "/sys/fs/cgroup/system.slice/batch.service";

    private static String dutyOf(String cgroup, String process) {
        return new FileSampleSource(
                        new MemoryFiles(Map.of(
                                "/proc/self/mountinfo",
                                "30 1 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n",
                                "/sys/fs/cgroup/cgroup.controllers",
                                "memory\n",
                                UNIT + "/cgroup.controllers",
                                "memory\n",
                                UNIT + cgroup + "/cgroup.procs",
                                "7\n",
                                "/proc/7/comm",
                                process + "\n")),
                        SlotNames.CONDOR)
                .whyJobsDependOn("batch.service");
    }

    @ParameterizedTest
    @CsvSource({
        "/htcondor/condor_var_lib_condor_execute_slot1_1@wn, job, contains the cgroups of jobs",
        "/leaf, condor_master, 'runs condor_master, which jobs depend on'",
        "'', containerd-shim, 'runs containerd-shim, which jobs depend on'",
        "'', mmfsd, 'runs mmfsd, which serves mounts that jobs may use'",
        "'', squid,"
    })
    void aUnitIsKnownByWhatItRunsAndNotByItsName(String cgroup, String process, String duty) {
        assertThat(dutyOf(cgroup, process)).isEqualTo(duty);
    }
}
