package org.slotwarden.core.condor.hold;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.slotwarden.core.condor.ToleranceRules;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.overcommit.Tolerance;
import org.slotwarden.protocol.wire.Wire;

/** Reads each job's {@link Tolerance} from the startd's own copy of the job ad, and which jobs the startd is evicting. */
public final class JobTolerances {
    /** What to ask {@code condor_status -snapshot} for. */
    public static final String ATTRIBUTES =
            "MyType,GlobalJobId,Activity," + String.join(",", ToleranceRules.ATTRIBUTES);

    private JobTolerances() {}

    public static Input.JobsRead parse(String json) throws IOException {
        Map<String, Tolerance> tolerances = new HashMap<>();
        Set<String> vacating = new HashSet<>();
        try (MappingIterator<JsonNode> ads = Wire.JSON.readerFor(JsonNode.class).readValues(json)) {
            while (ads.hasNextValue()) {
                JsonNode ad = ads.nextValue();
                String id = ad.path("GlobalJobId").textValue();
                if (id == null) continue;
                if (ad.path("MyType").asText().equals("Slot.Claim")) tolerances.put(id, ToleranceRules.of(ad));
                else if (Set.of("Vacating", "Killing")
                        .contains(ad.path("Activity").asText())) vacating.add(id);
            }
        }
        return new Input.JobsRead(tolerances, vacating);
    }
}
