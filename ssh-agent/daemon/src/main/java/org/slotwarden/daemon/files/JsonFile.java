package org.slotwarden.daemon.files;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.POJONode;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slotwarden.daemon.runtime.Log;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.wire.Wire;

/** One record in one JSON file, with a format version. For state that can be rebuilt: a damaged file is set aside. */
public record JsonFile<T>(FileStore store, String name, Class<T> type) {
    private static final int FORMAT = 1;

    private record Envelope(int format, JsonNode value) {}

    public @Nullable T load() {
        try {
            Optional<byte[]> bytes = store.read(name);
            if (bytes.isEmpty()) return null;
            try {
                Envelope stored = Wire.read(bytes.get(), Envelope.class);
                if (stored.format() != FORMAT)
                    throw new IOException("format " + stored.format() + " needs a newer agent");
                return Wire.read(stored.value(), type);
            } catch (IOException e) {
                store.replace(name + ".damaged", bytes.get());
                throw e;
            }
        } catch (IOException e) {
            Log.warn(name + ": " + Causes.of(e));
            return null;
        }
    }

    /** @param value null to delete the file */
    public void save(@Nullable T value) throws IOException {
        if (value == null) store.delete(name);
        else store.replace(name, Wire.line(new Envelope(FORMAT, new POJONode(value))));
    }
}
