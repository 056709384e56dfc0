package org.slotwarden.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slotwarden.protocol.wire.Request;
import org.slotwarden.protocol.wire.Wire;

/** The agent on a node that enforces Debian's SELinux policy. */
@Tag("lab")
class SelinuxTest extends LabTest {
    @RegisterExtension
    static final SharedGuest GUEST = new SharedGuest(Layout.SELINUX);

    SelinuxTest() {
        super(GUEST);
    }

    /** Each daemon gets a domain of its own, and that is permissive, as HTCondor's RPM has it. */
    private void enforceAsOnEnterpriseLinux() {
        guest.run("""
                for daemon in master collector negotiator procd schedd startd; do
                  echo "(typepermissive condor_${daemon}_t)"
                done >/root/htcondor.cil
                systemd-run -q -u relabel sh -ec 'semodule -e condor -i /root/htcondor.cil; touch /root/loaded'""");
        Await.until("the policy to be built", 1200, () -> guest.succeeds("test -e /root/loaded"));
        guest.run("""
                systemctl stop slotwarden-agent condor &&
                restorecon -iR /usr/sbin /etc/condor /run/condor /run/lock/condor /var/lib/condor /var/log/condor &&
                dpkg -P slotwarden-agent && setenforce 1 && systemctl start condor && dpkg -i /root/agent.deb""");
        Await.until("HTCondor's slots", 180, () -> guest.succeeds("condor_status | grep -q slot1"));
    }

    @Test
    void aJobIsHeldAndTheNodeIsClosed() {
        enforceAsOnEnterpriseLinux();
        assertThat(guest.run("getenforce; ps -o label= -C condor_startd")).contains("Enforcing", "condor_startd_t");

        // The policy keeps sshd itself from the agent's sockets, so a console falls back to this command.
        guest.reconnect();
        assertThat(guest.run("(echo " + Guest.quote(new String(Wire.line(new Request.GetPolicy(1)), UTF_8).strip())
                        + "; sleep 30) | " + Wire.ATTACH_COMMAND))
                .contains("\"revision\"");
        guest.run("slotwarden-agent policy set mode=hard holdCode=9001");
        Await.until(
                "the startd to follow the policy",
                120,
                () -> guest.succeeds("condor_config_val -startd PREEMPT | grep -q slotwarden"));
        LabJob job = pool.start("alice", 128, "sleep 20 anon 400 100 sleep 600");
        assertThat(job.awaitHold(120).code()).isEqualTo(LabJob.HELD_BY_POLICY);
        assertThat(guest.run("slotwarden-agent doctor"))
                .contains("ok    SELinux")
                .endsWith("Nothing to fix.");

        guest.run("slotwarden-agent close --reason testing --yes");
        Await.until(
                "the startd to refuse jobs",
                90,
                () -> guest.run("condor_status -direct $(hostname) -af Start | sort -u")
                        .equals("false"));
    }
}
