package org.slotwarden.lab;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real sites' rules, on HTCondor 25. */
@Tag("lab")
class RealSitesTest {
    @RegisterExtension
    static final LabTest.SharedGuest GUEST = new LabTest.SharedGuest(Layout.NEXT);

    @Nested
    class Sites extends RealSiteScenarios {
        Sites() {
            super(GUEST);
        }
    }
}
