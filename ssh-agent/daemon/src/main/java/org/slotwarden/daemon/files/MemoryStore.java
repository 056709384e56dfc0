package org.slotwarden.daemon.files;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** A store whose contents are lost when the process exits. */
public class MemoryStore implements FileStore {
    private final Map<String, byte[]> files = new ConcurrentHashMap<>();

    @Override
    public Optional<byte[]> read(String name) {
        return Optional.ofNullable(files.get(name));
    }

    @Override
    public void replace(String name, byte[] content) throws IOException {
        files.put(name, content);
    }

    @Override
    public void append(String name, byte[] content) throws IOException {
        byte[] old = files.getOrDefault(name, new byte[0]);
        replace(
                name,
                ByteBuffer.allocate(old.length + content.length)
                        .put(old)
                        .put(content)
                        .array());
    }

    @Override
    public void delete(String name) {
        files.remove(name);
    }

    @Override
    public long sizeBytes(String name) {
        return files.getOrDefault(name, new byte[0]).length;
    }

    @Override
    public List<String> names() {
        return List.copyOf(files.keySet());
    }
}
