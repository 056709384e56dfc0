package org.slotwarden.protocol.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A condition that a detector sees. The run, job and owner are given only when they are certain.
 *
 * @param summary the verdict, in plain sentences
 * @param remedy what to do about it
 */
public record Finding(
        String kind,
        Severity severity,
        @Nullable String slot,
        @Nullable String runId,
        @Nullable String jobId,
        @Nullable String owner,
        String summary,
        @Nullable String remedy,
        Map<String, Object> evidence) {

    /** A finding about the node as a whole, whose sentence is all its evidence. */
    public static Finding ofNode(String kind, Severity severity, String summary, @Nullable String remedy) {
        return new Finding(kind, severity, null, null, null, null, summary, remedy, Map.of());
    }
}
