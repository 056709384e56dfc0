package org.slotwarden.app.incident;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.slotwarden.protocol.model.Actor;
import org.slotwarden.protocol.model.Event;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.wire.Wire;

/** An event with its JSON form, which is used for storage and for size limits. */
record EncodedEvent(Event event, String json, int bytes) {
    private static final int MAX_BYTES = 64 << 10;
    private static final int SHORTENED_CHARS = 1000;

    /** Truncates an oversized event instead of refusing it, since the node would resend it on each connection. */
    static EncodedEvent of(Event event) {
        EncodedEvent whole = encode(event);
        return whole.bytes <= MAX_BYTES ? whole : encode(shortened(event));
    }

    private static EncodedEvent encode(Event event) {
        byte[] line = Wire.line(event);
        return new EncodedEvent(event, new String(line, UTF_8).strip(), line.length);
    }

    private static Event shortened(Event event) {
        Finding finding = event.finding();
        Actor actor = event.actor();
        return new Event(
                event.seq(),
                event.atMillis(),
                cut(event.type()),
                event.incident(),
                event.key() == null ? null : cut(event.key()),
                Finding.ofNode(
                        cut(finding.kind()),
                        finding.severity(),
                        cut(finding.summary()),
                        "This event was too long to keep whole."),
                actor == null
                        ? null
                        : new Actor(cut(actor.peer()), actor.claimed() == null ? null : cut(actor.claimed())),
                null);
    }

    private static String cut(String text) {
        return text.length() <= SHORTENED_CHARS ? text : text.substring(0, SHORTENED_CHARS) + "…";
    }
}
