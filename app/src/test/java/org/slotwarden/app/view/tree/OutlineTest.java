package org.slotwarden.app.view.tree;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.view.table.Branch;
import org.slotwarden.app.view.table.Opened;
import org.slotwarden.protocol.wire.AgentMessage;
import org.slotwarden.protocol.wire.Roster;
import org.slotwarden.protocol.wire.Wire;

class OutlineTest {
    private static List<NodeState> fleet(int size) throws IOException {
        Roster roster = Roster.EMPTY.apply((AgentMessage.Summary) Wire.message(IntStream.range(0, 64)
                .mapToObj(run -> "{'runId':'" + run + "','state':'running','slot':'s'}")
                .collect(joining(",", "{'type':'summary','runs':[", "]}"))
                .replace('\'', '"')
                .getBytes(UTF_8)));
        return IntStream.range(0, size)
                .mapToObj(number -> new NodeState(
                        "wn" + number, "wn", NodeState.Origin.LIVE, true, true, false, null, 1, roster, null))
                .toList();
    }

    @Test
    void theNodesOfASmallFleetAreOpenUntilItHasGrownLarge() throws IOException {
        Outline outline = new Outline(
                new NodeRows(), Filter.NONE, Grouping.NODE, Optional.empty(), Opened.NONE, new AtomicReference<>());
        assertThat(outline.of(fleet(1), 1).top().get(0).children()).allMatch(Branch::open);
        assertThat(outline.of(fleet(30), 1).top().get(0).children()).hasSize(30).allMatch(Branch::open);
        assertThat(outline.of(fleet(200), 1).top().get(0).children())
                .hasSize(200)
                .noneMatch(Branch::open);
    }
}
