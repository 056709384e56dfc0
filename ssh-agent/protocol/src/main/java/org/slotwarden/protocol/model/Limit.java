package org.slotwarden.protocol.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** A kernel limit. Unknown is a null {@code Limit}; in JSON it is a number of bytes or "unlimited". */
public record Limit(long bytes) {
    public static final Limit UNLIMITED = new Limit(Long.MAX_VALUE);

    public boolean finite() {
        return bytes != Long.MAX_VALUE;
    }

    @JsonValue
    public Object toJson() {
        return finite() ? bytes : "unlimited";
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static @Nullable Limit fromJson(JsonNode value) {
        if (value.isNumber()) return new Limit(value.longValue());
        return value.asText().equals("unlimited") ? UNLIMITED : null;
    }
}
