package org.slotwarden.lab;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real sites' rules and a node's upkeep, on HTCondor 23 and the kernel that is nearest to Enterprise Linux's. */
@Tag("lab")
class NoPsiTest {
    @RegisterExtension
    static final LabTest.SharedGuest GUEST = new LabTest.SharedGuest(
            Layout.NO_PSI,
            guest -> assertThat(guest.succeeds("cat /proc/pressure/memory")).isFalse());

    @Nested
    class Sites extends RealSiteScenarios {
        Sites() {
            super(GUEST);
        }
    }

    @Nested
    class Upkeep extends UpkeepScenarios {
        Upkeep() {
            super(GUEST);
        }
    }
}
