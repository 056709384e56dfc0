package org.slotwarden.app.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Incident;

class HandoverTest {
    private static final Finding HANG = FindingKind.STUCK_FILESYSTEM.of("Stuck.", null, Map.of("server", "nfs1"));
    private static final Finding CLOSED = FindingKind.ACTION_CLOSE_NODE.of("Closed the node.", null, Map.of());

    @Test
    void anOldOpenHangOutlastsAFloodOfResolvedIncidents() {
        Handover handover = new Handover(1000, 9000);
        Finding kill = FindingKind.OOM_NODE.of("Killed.", null, Map.of());
        for (int i = 0; i < 3000; i++)
            handover.add("wn" + i, List.of(new Incident(1, 2000, 3000L, kill, null)), List.of());
        handover.add(
                "wnA", List.of(new Incident(1, 10, null, HANG, null), new Incident(2, 10, 20L, kill, null)), List.of());
        handover.add("wnB", List.of(new Incident(1, 50, null, HANG, null)), List.of());

        assertThat(handover.troubles(true))
                .extracting(Handover.Trouble::nodes, Handover.Trouble::firstMillis)
                .containsExactly(tuple(List.of("wnA", "wnB"), 10L));
        assertThat(handover.troubles(false))
                .noneMatch(trouble -> trouble.nodes().contains("wnA"));
    }

    @Test
    void whatOnePersonDidOnSeveralNodesIsOneEntryWithItsNote() {
        Handover handover = new Handover(1000, 9000);
        for (String node : List.of("wn1", "wn2"))
            handover.add(
                    node,
                    List.of(),
                    List.of(new Event(
                            1,
                            2000,
                            Event.ACTION,
                            null,
                            null,
                            CLOSED,
                            new Actor("ann", null),
                            "new disks (rollout a1)")));
        assertThat(handover.deeds())
                .containsExactly(
                        new Handover.Deed("ann", "Closed the node.", "new disks", 2000, 2000, List.of("wn1", "wn2")));
    }
}
