package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.ProcessReport;

/** Jobs that would hide from the agent, or wear it out. Only on cgroup v2 does a job own its cgroup. */
abstract class UnrulyScenarios extends LabTest {
    UnrulyScenarios(SharedGuest shared) {
        super(shared);
    }

    @Test
    void aJobBelowThousandsOfSubCgroupsIsFoundAndHeldBesideAForkStorm() {
        given(NO_LIMITS, "'mode':'hard'");
        guest.write("/usr/local/bin/storm", "#!/bin/sh\nwhile :; do true & true & true & wait; sleep 0.05; done\n");
        guest.run("chmod 755 /usr/local/bin/storm");
        LabJob hider = pool.start("alice", 256, "name a)R(b threads 1000 await " + AT + "go anon 500 100 sleep 600");
        String pid = Integer.toString(agent.slot(hider).processes().get(0).pid());
        String slot = hider.cgroup();
        try {
            // Below PATH_MAX the kernel will not say where a process is.
            guest.run("cd " + slot
                    + " && seq 4500 | xargs mkdir && mkdir \"$(printf 'odd \\377\\033')\" && cd 4500 && name=$(printf %0250d 0) && for i in $(seq 18); do mkdir $name && cd -P $name; done 2>/dev/null; echo "
                    + pid + " >cgroup.procs; systemctl restart slotwarden-agent");
            assertThat(guest.succeeds("grep -q /4500 /proc/" + pid + "/cgroup 2>/dev/null && [ $(wc -c </proc/" + pid
                            + "/cgroup) -lt 4000 ]"))
                    .isFalse();
            assertThat(agent.slot(hider).processes())
                    .extracting(ProcessReport::name, process -> process.threadCount() > 1000)
                    .containsExactly(tuple("a)R(b", true));

            guest.run("echo " + pid + " >" + slot + "/4499/cgroup.procs && find " + slot
                    + "/4500 -depth -type d -delete");
            LabJob storm = pool.start(Pool.Spec.of("bob", 128, "none").with("executable = /usr/local/bin/storm"))
                    .get(0);
            pool.signal("go");
            assertThat(hider.awaitHold(120).code()).isEqualTo(LabJob.HELD_BY_POLICY);
            assertThat(storm.undisturbed()).isTrue();
        } finally {
            pool.clear();
            guest.succeeds("find " + slot + " -depth -type d -delete");
        }
    }
}
