package org.slotwarden.core.kernel;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.sample.DockerCgroups;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotNaming;

/** Finds the cgroups of slots, their shells and containers by their names, wherever this version of HTCondor put them. */
final class SlotFinder {
    private static final int MAX_DEPTH = 8;
    private static final int MAX_DIRECTORIES = 20_000;

    /** How far a search goes. */
    enum Reach {
        /** Only where slots have been seen. */
        BASES,
        /** Through all the {@link SlotFinder#places()}. */
        PLACES,
        EVERYWHERE
    }

    /**
     * @param shells by slot; not yet checked to belong to the slot's current job
     * @param containers all Docker containers, including any that belong to no job
     */
    record Found(List<SlotCgroup> slots, Map<SlotCgroup, SlotCgroup> shells, List<SlotCgroup> containers) {}

    private final NodeFiles files;
    private final CgroupMounts mounts;
    private volatile Set<String> bases = Set.of();
    private volatile Map<String, Long> places = Map.of();
    private List<SlotCgroup> containers = List.of();

    SlotFinder(NodeFiles files, CgroupMounts mounts) {
        this.files = files;
        this.mounts = mounts;
    }

    /** The cgroups that hold slot cgroups, or once did. */
    Set<String> bases() {
        return bases;
    }

    /** Inodes, by path, of the cgroups in which a job's cgroup or one of its ancestors may appear. */
    Map<String, Long> places() {
        return places;
    }

    /** How far to search after a cgroup was made or removed in a place; null if that cgroup is irrelevant. Thread-safe. */
    @Nullable
    Reach reachAfter(String place, String name) {
        String path = place + "/" + name;
        if (mounts.naming().isSlot(name, mounts.version())) return bases.contains(place) ? Reach.BASES : Reach.PLACES;
        boolean unit = name.endsWith(".service") || name.endsWith(".scope") || name.endsWith(".mount");
        return !unit || DockerCgroups.idOf(name) != null || isPlace(path) ? Reach.PLACES : null;
    }

    private boolean isPlace(String path) {
        return places.containsKey(path)
                || path.equals(DockerCgroups.PARENT)
                || bases.contains(parent(path))
                || mounts.naming().mayLeadToSlots(path);
    }

    Found find(Reach wanted) {
        Search search = new Search(bases.isEmpty() ? Reach.EVERYWHERE : wanted);
        if (search.reach == Reach.BASES) {
            bases.forEach(base -> search.in(base, 0));
            return new Found(search.slots, search.shells, containers);
        }
        search.foundBases.addAll(bases);
        search.foundBases.removeIf(base -> !files.exists(mounts.memory() + base));
        search.in("", MAX_DEPTH);
        search.addWayTo("");
        search.foundBases.forEach(search::addWayTo);
        search.foundContainers.forEach(container -> search.addWayTo(parent(container.path())));
        bases = Set.copyOf(search.foundBases);
        places = Map.copyOf(search.foundPlaces);
        containers = search.foundContainers;
        return new Found(search.slots, search.shells, containers);
    }

    private final class Search {
        final Reach reach;
        final List<SlotCgroup> slots = new ArrayList<>();
        final Map<SlotCgroup, SlotCgroup> shells = new HashMap<>();
        final List<SlotCgroup> foundContainers = new ArrayList<>();
        final Set<String> foundBases = new HashSet<>();
        final Map<String, Long> foundPlaces = new HashMap<>();
        int budget = MAX_DIRECTORIES;

        Search(Reach reach) {
            this.reach = reach;
        }

        void in(String parent, int depth) {
            List<String> names = files.names(mounts.memory() + parent);
            for (String name : names) {
                boolean slot = mounts.naming().isSlot(name, mounts.version());
                if (!slot && (depth == 0 || isControlFile(name))) continue;
                String path = parent + "/" + name;
                boolean container = !slot && DockerCgroups.idOf(name) != null;
                if (!slot && !container && !shouldSearch(path, name)) continue;
                if (budget-- <= 0) return;
                NodeFiles.Directory child = files.directory(mounts.memory() + path);
                if (child == null) continue;
                if (slot) {
                    addSlot(new SlotCgroup(path, child.inode()), child.parent(), names);
                    foundBases.add(parent);
                } else if (container) {
                    foundContainers.add(new SlotCgroup(path, child.inode()));
                } else if (!child.foreign()) {
                    if (isPlace(path)) foundPlaces.put(path, child.inode());
                    if (child.parent()) in(path, depth - 1);
                }
            }
        }

        /** Does not search inside a shell's cgroup, whose contents the job controls. */
        private boolean shouldSearch(String path, String name) {
            if (SlotNaming.isForeign(name)) return path.equals(DockerCgroups.PARENT);
            return (reach == Reach.EVERYWHERE || isPlace(path))
                    && mounts.naming().slotPath(path, mounts.version()) == null;
        }

        /** Uses the listings already read to rule out a shell, so a plain job costs no further file access. */
        private void addSlot(SlotCgroup slot, boolean hasChildren, List<String> siblings) {
            slots.add(slot);
            String path = mounts.naming().shellPath(slot.path());
            String holder = parent(path);
            boolean possible = holder.equals(slot.path())
                    ? hasChildren
                    : siblings.contains(holder.substring(holder.lastIndexOf('/') + 1));
            NodeFiles.Directory shell = possible && hasShell(slot) ? files.directory(mounts.memory() + path) : null;
            if (shell != null) shells.put(slot, new SlotCgroup(path, shell.inode()));
        }

        void addWayTo(String path) {
            NodeFiles.Directory directory =
                    foundPlaces.containsKey(path) ? null : files.directory(mounts.memory() + path);
            if (directory != null) foundPlaces.put(path, directory.inode());
            if (!path.isEmpty()) addWayTo(parent(path));
        }
    }

    /** Requires root to own the limit file, since a job can make a sub-cgroup with the shell's name. Thread-safe. */
    boolean hasShell(SlotCgroup slot) {
        return files.rootOwns(mounts.limitFile(mounts.naming().shellPath(slot.path())));
    }

    static String parent(String path) {
        return path.substring(0, path.lastIndexOf('/'));
    }

    static boolean isControlFile(String name) {
        return name.startsWith("memory.") || name.startsWith("cgroup.") || name.startsWith("cpu.");
    }
}
