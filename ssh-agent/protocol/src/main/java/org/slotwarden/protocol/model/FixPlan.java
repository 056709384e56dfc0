package org.slotwarden.protocol.model;

import java.util.List;

/** What a fix would do now, and at what cost, in plain sentences. */
public record FixPlan(List<String> steps, List<String> warnings) {}
