package org.slotwarden.protocol.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A submit node's SYSTEM_PERIODIC_HOLD, SYSTEM_PERIODIC_RELEASE and SYSTEM_PERIODIC_REMOVE, with their named forms.
 *
 * @param expressions by knob; null if they could not be read
 */
public record SubmitRules(String host, @Nullable Map<String, String> expressions) {}
