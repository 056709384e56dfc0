package org.slotwarden.daemon.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class CommandsTest {
    @Test
    void argumentsStayTextAndLongOutputComesWhole() throws IOException {
        assertThat(Commands.run(10, "printf", "%s", "$(id); `id` *").orThrow()).isEqualTo("$(id); `id` *");
        assertThat(Commands.run(10, "seq", "100000").orThrow()).hasLineCount(100_000);
    }

    @Test
    void aProgramThatHangsFloodsOrIsMissingIsNamed() {
        assertThatThrownBy(() -> Commands.run(1, "sleep", "30")).hasMessage("sleep: no answer in 1 s");
        assertThatThrownBy(() -> Commands.run(30, "yes")).hasMessage("yes: printed more than 16 MiB");
        assertThatThrownBy(() -> Commands.run(10, "no-such-program").orThrow())
                .hasMessage("no-such-program: not installed");
    }
}
