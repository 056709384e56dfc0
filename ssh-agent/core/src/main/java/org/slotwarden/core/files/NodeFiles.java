package org.slotwarden.core.files;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.DiskSpace;

/** A node's files by their absolute paths on that node: the live ones, or a capture's. Safe for several threads. */
public interface NodeFiles {
    /** No kernel file that we read is longer; a longer one is cut. */
    int MAX_FILE_BYTES = 4 << 20;

    /**
     * A directory. {@code parent} is false only when it is sure to have no subdirectories.
     *
     * @param foreign whether it belongs to another user than the one who owns the root: a delegated cgroup does
     */
    record Directory(String path, long inode, boolean foreign, boolean parent) {
        public String name() {
            return path.substring(path.lastIndexOf('/') + 1);
        }
    }

    /** The text of a file, or null if it is missing or unreadable. Bytes that are not UTF-8 are replaced. */
    @Nullable
    String read(String path);

    /** The end of a log, or null. */
    default @Nullable String tail(String path, int bytes) {
        return read(path);
    }

    /** A file's size, and the room on its disk. */
    record Space(long fileBytes, long freeBytes) {}

    /** Null if it is missing, or is a capture's. */
    default @Nullable Space space(String path) {
        return null;
    }

    /** The room on the file system that holds a directory. Null if it cannot be read, or is a capture's. */
    default @Nullable DiskSpace diskSpace(String directory) {
        return null;
    }

    boolean exists(String path);

    /** Where a symbolic link points; null if it is none, or is a capture's. What it points to is not touched. */
    default @Nullable String link(String path) {
        return null;
    }

    /** Whether a file is there, and belongs to the user who owns the root. All of a packed capture's do. */
    default boolean rootOwns(String path) {
        return exists(path);
    }

    @Nullable
    Directory directory(String path);

    /** The names in a directory, without looking at what they are; none if it is missing. */
    List<String> names(String path);

    /**
     * The text of one file in a directory and in those below it, by the relative path of its directory ("" for the
     * top). A job names those directories, with any bytes, so they cannot be reached by a string.
     */
    Below readBelow(String path, String file, int maxDirectories);

    /** @param whole false if there were too many directories, or some lay too deep */
    record Below(Map<String, String> texts, boolean whole) {}

    default List<Directory> directories(String path) {
        List<Directory> found = new ArrayList<>();
        for (String name : names(path)) {
            Directory directory = directory(path + "/" + name);
            if (directory != null) found.add(directory);
        }
        return found;
    }
}
