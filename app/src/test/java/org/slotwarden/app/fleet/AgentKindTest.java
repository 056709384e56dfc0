package org.slotwarden.app.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AgentKindTest {
    @ParameterizedTest
    @CsvSource({"0.9.0,0.10.0,true", "0.10.0,0.9.0,false", "1.0.0,1.0.0,false", "unpackaged,1.0.0,false"})
    void releasesCompareByTheirNumbers(String agent, String console, boolean older) {
        assertThat(new AgentKind(AgentKind.Presence.INSTALLED, agent).olderThan(console))
                .isEqualTo(older);
    }
}
