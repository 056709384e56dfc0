package org.slotwarden.app.fleet;

import org.slotwarden.protocol.model.Event;

/** An event, and the node that it came from. */
public record FeedEntry(String node, Event event) {}
