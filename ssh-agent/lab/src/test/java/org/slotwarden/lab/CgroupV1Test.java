package org.slotwarden.lab;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The scenarios that differ on cgroup v1, and those of the schedd. */
@Tag("lab")
class CgroupV1Test {
    @RegisterExtension
    static final LabTest.SharedGuest GUEST = new LabTest.SharedGuest(Layout.V1);

    @Nested
    class Watching extends WatchScenarios {
        Watching() {
            super(GUEST);
        }
    }

    @Nested
    class Limits extends LimitScenarios {
        Limits() {
            super(GUEST);
        }
    }

    @Nested
    class Kinds extends JobKindScenarios {
        Kinds() {
            super(GUEST);
        }
    }

    @Nested
    class Containers extends ContainerScenarios {
        Containers() {
            super(GUEST);
        }
    }

    @Nested
    class Endings extends EndingScenarios {
        Endings() {
            super(GUEST);
        }
    }

    @Nested
    class Nodes extends NodeScenarios {
        Nodes() {
            super(GUEST);
        }
    }

    @Nested
    class Incidents extends IncidentScenarios {
        Incidents() {
            super(GUEST);
        }
    }

    @Nested
    class Schedd extends ScheddScenarios {
        Schedd() {
            super(GUEST);
        }
    }

    @Nested
    class FailingSafe extends FailSafeScenarios {
        FailingSafe() {
            super(GUEST);
        }
    }
}
