package org.slotwarden.core.oom;

import org.jspecify.annotations.Nullable;
import org.slotwarden.protocol.model.FindingKind;
import org.slotwarden.protocol.model.Severity;

/** The kind, severity and texts of a finding about a kill. */
record Verdict(
        FindingKind kind,
        Severity severity,
        String summary,
        @Nullable String remedy,
        @Nullable String ownerNote) {}
