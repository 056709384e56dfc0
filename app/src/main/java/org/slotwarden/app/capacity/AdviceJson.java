package org.slotwarden.app.capacity;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.slotwarden.core.sizing.Advice;
import org.slotwarden.protocol.wire.Wire;

/** The sizing advice for a job class, as the commands print it in JSON. */
public final class AdviceJson {
    private AdviceJson() {}

    public static ObjectNode of(Advice advice) {
        ObjectNode json = Wire.JSON
                .createObjectNode()
                .put("owner", advice.peaks().owner())
                .put("name", advice.peaks().name())
                .put("jobs", advice.jobs())
                .put("requestMiB", advice.requestMiB());
        advice.retryMiB().forEach(json.putArray("retryMiB")::add);
        return json.put("oldRequestMiB", advice.oldRequestMiB())
                .put("cores", advice.peaks().cores())
                .put("cacheMiB", advice.cacheMiB());
    }
}
