package org.slotwarden.lab;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What an ordinary user learns on a submit node, with no group and no socket. */
@Tag("lab")
class OwnersTest {
    @RegisterExtension
    static final LabTest.SharedGuest GUEST = new LabTest.SharedGuest(Layout.NEXT);

    @Nested
    class Owners extends OwnerScenarios {
        Owners() {
            super(GUEST);
        }
    }
}
