package org.slotwarden.lab;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** On HTCondor 25, which has condor_status -health. */
@Tag("lab")
class FullScratchTest extends SickNodeScenarios {
    @RegisterExtension
    static final SharedGuest GUEST = new SharedGuest(Layout.NEXT, SickNodeScenarios::setUp);

    FullScratchTest() {
        super(GUEST);
    }

    @Test
    void aFullScratchDiskClosesTheNodeUntilItHasRoom() {
        aJobFillsScratch();
    }
}
