package org.slotwarden.lab;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every scenario, on one guest with cgroup v2. */
@Tag("lab")
class CgroupV2Test {
    @RegisterExtension
    static final LabTest.SharedGuest GUEST = new LabTest.SharedGuest(Layout.V2);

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
    class Policies extends PolicyScenarios {
        Policies() {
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
    class Owners extends OwnerScenarios {
        Owners() {
            super(GUEST);
        }
    }

    @Nested
    class FailingSafe extends FailSafeScenarios {
        FailingSafe() {
            super(GUEST);
        }
    }

    @Nested
    class Unruly extends UnrulyScenarios {
        Unruly() {
            super(GUEST);
        }
    }

    @Nested
    class Packaging extends PackageScenarios {
        Packaging() {
            super(GUEST);
        }
    }
}
