package org.slotwarden.lab;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The scenarios that differ on HTCondor 25, on one guest with cgroup v2. */
@Tag("lab")
class NextTest {
    @RegisterExtension
    static final LabTest.SharedGuest GUEST = new LabTest.SharedGuest(Layout.NEXT);

    @Nested
    class Kinds extends JobKindScenarios {
        Kinds() {
            super(GUEST);
        }
    }

    @Nested
    class Monitoring extends MonitoringScenarios {
        Monitoring() {
            super(GUEST);
        }
    }

    @Nested
    class Containers extends ContainerScenarios {
        Containers() {
            super(GUEST);
        }
    }
}
