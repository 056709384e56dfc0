package org.slotwarden.core.files;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.sample.DiskSpace;

/** A node's files by their absolute paths on that node: the live ones, or a capture's. Safe for several threads. */
public interface NodeFiles {
    /** Longer files are truncated. No kernel file that we read is this long. */
    int MAX_FILE_BYTES = 4 << 20;

    /**
     * A directory. {@code parent} is false only when it is sure to have no subdirectories.
     *
     * @param foreign whether the owner differs from the root directory's owner, as for a delegated cgroup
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

    /** A file's size, and the free space on its disk. */
    record Space(long fileBytes, long freeBytes) {}

    /** Null if the file is missing, and for a capture. */
    default @Nullable Space space(String path) {
        return null;
    }

    /** The space on the file system that holds a directory. Null if unreadable, and for a capture. */
    default @Nullable DiskSpace diskSpace(String directory) {
        return null;
    }

    boolean exists(String path);

    /** A symbolic link's target, which is not accessed. Null if the path is not a link, and for a packed capture. */
    default @Nullable String link(String path) {
        return null;
    }

    /** Whether a file exists and has the same owner as the root directory. True for every file of a packed capture. */
    default boolean rootOwns(String path) {
        return exists(path);
    }

    @Nullable
    Directory directory(String path);

    /** The names in a directory, without a stat of each. Empty if the directory is missing. */
    List<String> names(String path);

    /**
     * Reads the named file in a directory and in all subdirectories, keyed by relative directory path ("" for the top). A job can
     * name subdirectories with arbitrary bytes, so a String path cannot always reach them.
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
