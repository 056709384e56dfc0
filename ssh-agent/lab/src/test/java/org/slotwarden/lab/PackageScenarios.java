package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.MIB;

import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.History;
import org.slotwarden.protocol.model.PolicyState;
import org.slotwarden.protocol.wire.Request;

/** The agent's package on a node: its sandbox, an upgrade, and a removal. */
abstract class PackageScenarios extends LabTest {
    private static final String CONDOR =
            "find /etc/condor -type f | sort | xargs md5sum; condor_config_val -startd START PREEMPT WANT_HOLD WANT_SUSPEND WANT_VACATE 2>&1; condor_config_val -schedd MAX_JOBS_SUBMITTED 2>&1; true";

    PackageScenarios(SharedGuest shared) {
        super(shared);
    }

    @Test
    void theServiceCannotWriteToTheSystemAndHasAllItNeeds() {
        given("", "");
        String pid = guest.run("systemctl show -P MainPID slotwarden-agent");
        assertThat(guest.run(
                                "nsenter -m -t " + pid
                                        + " sh -c 'for d in /usr/bin /etc /proc/sys/vm/swappiness /etc/condor /etc/slotwarden; do [ ! -w $d ] || echo $d; done'")
                        .lines())
                .containsExactly("/etc/condor", "/etc/slotwarden");
        assertThat(guest.run("cat /proc/" + pid + "/status")).contains("Seccomp:\t2", "CapBnd:\t00000004012800ef");
        assertThat(agent.report().notes()).isEmpty();
        assertThat(guest.run("systemd-analyze --man=no verify slotwarden-agent.service 2>&1"))
                .isEmpty();
        assertThat(
                        guest.run(
                                "bash -c '. /usr/share/bash-completion/completions/slotwarden-agent; COMP_WORDS=(slotwarden-agent doc); COMP_CWORD=1; COMP_LINE=\"slotwarden-agent doc\"; _complete_slotwarden-agent; echo $COMPREPLY'"))
                .isEqualTo("doctor");
    }

    @Test
    void anUpgradeKeepsTheRecordsAndARemovalLeavesHTCondorAsItWas() {
        pool.configure("");
        guest.run("dpkg -P slotwarden-agent");
        try {
            LabJob job = pool.start("alice", 256, "anon 50 0 sleep 900");
            String before = guest.run(CONDOR);
            guest.run("dpkg -i /root/agent.deb");
            assertThat(guest.run("slotwarden-agent doctor")).endsWith("Nothing to fix.");
            agent.enforce(guest, "'mode':'hard','allowance':256,'htcondor':{'MAX_JOBS_SUBMITTED':77}");
            guest.run("slotwarden-agent close --reason leaving --yes");
            Await.until(
                    "our limit and settings",
                    90,
                    () -> job.kernelLimitBytes() > 500 * MIB
                            && guest.run(CONDOR).matches("(?s).*closed by slotwarden.*\n77"));

            Event[] audit = agent.ask(new Request.GetAudit(1, 0), Event[].class);
            PolicyState policy = agent.ask(new Request.GetPolicy(1), PolicyState.class);
            long lastSeenMillis = agent.report().atMillis();
            String pid = guest.run("systemctl show -P MainPID slotwarden-agent");
            guest.run(
                    "cd /root && rm -rf next && dpkg-deb -R agent.deb next && sed -i 's/^Version: .*/&+1/' next/DEBIAN/control && dpkg-deb -Znone -b next next.deb && dpkg -i next.deb");
            assertThat(guest.run("systemctl show -P MainPID slotwarden-agent")).isNotIn(pid, "0");
            assertThat(agent.ask(new Request.GetPolicy(1), PolicyState.class)).isEqualTo(policy);
            assertThat(agent.ask(new Request.GetAudit(1, 0), Event[].class))
                    .hasSizeGreaterThan(1)
                    .startsWith(audit);
            assertThat(agent.ask(new Request.GetHistory(1, 0, lastSeenMillis + 60_000, null), History.class)
                            .frames())
                    .anyMatch(frame -> !frame.runs().isEmpty());

            agent.act(agent.slot(job).runId(), "freeze", null, null);
            assertThat(job.frozen()).isTrue();
            guest.run("dpkg -r slotwarden-agent");
            assertThat(job.frozen()).isFalse();
            assertThat(job.kernelLimitBytes()).isEqualTo(256 * MIB);
            Await.until("HTCondor's own settings", 60, () -> guest.run(CONDOR).equals(before));
            assertThat(job.undisturbed()).isTrue();
            assertThat(guest.run("ls /var/lib/slotwarden")).contains("policy-state.json");

            guest.run("dpkg -P slotwarden-agent");
            assertThat(
                            guest.run(
                                    "find /etc /usr/bin /usr/libexec /usr/lib/systemd /usr/share /var/lib /run -maxdepth 4 -name '*slotwarden*'"))
                    .isEmpty();
        } finally {
            guest.run("dpkg -P slotwarden-agent; dpkg -i /root/agent.deb");
        }
    }
}
