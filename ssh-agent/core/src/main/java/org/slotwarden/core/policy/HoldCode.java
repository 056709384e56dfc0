package org.slotwarden.core.policy;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a job that is over its limit is held. The code decides how the owner's and the schedd's rules treat the held job. */
public enum HoldCode {
    /** Code 34 for a job that HTCondor gave a limit. For any other job, the code that the job's own expressions test for. */
    AUTO("auto"),
    /** The kernel kills the job, and HTCondor holds it with code 34 and HTCondor's own reason. */
    OUT_OF_MEMORY("34"),
    /** The startd holds the job with code 21 and subcode 102, on which HTCondor retries with more memory. */
    RETRY("102"),
    /** The startd holds the job with code 21 and our own subcode. */
    OWN("9001");

    private final String label;

    HoldCode(String label) {
        this.label = label;
    }

    public String label() {
        return label;
    }

    /** Such as "code 21, subcode 9001". */
    public String describe() {
        return this == OUT_OF_MEMORY ? "code 34" : "code 21, subcode " + label;
    }

    public static @Nullable HoldCode parse(String text) {
        return Stream.of(values())
                .filter(code -> code.label.equalsIgnoreCase(text))
                .findFirst()
                .orElse(null);
    }

    /** Whether this code does no harm to a job whose rule waits for {@code awaited}. Code 34 is what the job would get without us. */
    public boolean suits(HoldCode awaited) {
        return this == OUT_OF_MEMORY || this == awaited || awaited == OWN;
    }
}
