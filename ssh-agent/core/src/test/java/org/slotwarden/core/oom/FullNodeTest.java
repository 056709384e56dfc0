package org.slotwarden.core.oom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.slotwarden.protocol.text.Sizes.GIB;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slotwarden.core.oom.NodeContents.Part;

/** The live agent has its own samples beside the kernel's report. */
class FullNodeTest {
    @ParameterizedTest
    @CsvSource({
        "SLAB, services, kernel, slabtop, false",
        "UNEXPLAINED, unknown, kernel, driver, false",
        "SHARED, services, services, tmpfs, false",
        "PAGE_TABLES, overrun, overrun, Page tables, true",
        "PROCESSES, services, services, '', true"
    })
    void theReportOverrulesAGuessAtServices(Part part, String seen, String cause, String remedy, boolean keepsRemedy) {
        NodeContents contents = new NodeContents(16 * GIB, Map.of(part, 15 * GIB), null);
        FullNode node = FullNode.of(
                new MachineReport(null, null, null, null, Map.of(), List.of(), contents, null),
                new NodeAtKill.Cause(seen, " Seen.", "From samples."));
        assertThat(node.cause().name()).isEqualTo(cause);
        assertThat(node.remedy()).contains(remedy);
        assertThat(node.remedy().contains("From samples.")).isEqualTo(keepsRemedy);
    }
}
