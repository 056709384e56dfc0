package org.slotwarden.daemon.node;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.runtime.ThreadScheduler;

/** Signals from the kernel log and from inotify. Where a watch cannot be set, polling takes over. */
public final class KernelSignals implements Signals {
    /** The files that change when a limit is reached, or when anyone writes the limit. */
    private static final Set<String> SIGNALLING = Set.of("memory.events", "memory.max", "memory.limit_in_bytes");

    private final Path root;
    private final FileSampleSource source;
    private final KernelLog log;
    private final WatchService watcher;
    private final ContainerLookup containers;
    private final Map<WatchKey, SlotCgroup> places = new ConcurrentHashMap<>();
    private final Map<WatchKey, CgroupProbe> watched = new ConcurrentHashMap<>();
    private final Set<CgroupProbe> probes = ConcurrentHashMap.newKeySet();
    private final CgroupProbe.Watcher probeWatcher = new ProbeWatcher();
    private volatile Runnable cgroupsChanged = () -> {};

    /** @param untilReboot keeps Docker's last answer */
    public KernelSignals(Path root, FileSampleSource source, FileStore untilReboot) throws IOException {
        this.root = root;
        this.source = source;
        log = new KernelLog(root);
        containers = new ContainerLookup(source.containers(), DockerTools::containers, untilReboot);
        watcher = root.getFileSystem().newWatchService();
    }

    @Override
    public List<KernelRecord> pastRecords() throws IOException {
        return log.lines().stream()
                .map(KernelRecord::parse)
                .filter(Objects::nonNull)
                .toList();
    }

    @Override
    public void followLog(long afterSeq, Consumer<KernelRecord> listener) {
        ThreadScheduler.daemon("kernel-log", () -> log.follow(afterSeq, listener))
                .start();
    }

    @Override
    public void readLastBoot(Consumer<SystemJournal.Entry> listener) throws IOException {
        new SystemJournal(root).readLastBoot(listener);
    }

    @Override
    public void followKillers(Consumer<SystemJournal.Entry> listener) {
        ThreadScheduler.daemon("journal", () -> new SystemJournal(root).followKillers(listener))
                .start();
    }

    @Override
    public void followCgroups(Runnable listener) {
        cgroupsChanged = listener;
        ThreadScheduler.daemon("cgroup-events", () -> {
                    try {
                        while (true) dispatch(watcher.take());
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                })
                .start();
    }

    private void dispatch(WatchKey key) {
        for (WatchEvent<?> event : key.pollEvents()) {
            String name = String.valueOf(event.context());
            SlotCgroup place = places.get(key);
            CgroupProbe probe = watched.get(key);
            if (event.kind() == StandardWatchEventKinds.OVERFLOW) {
                source.placesChanged();
                cgroupsChanged.run();
            } else if (place != null) {
                if (source.cgroupChanged(place.path(), name)) cgroupsChanged.run();
            } else if (probe != null && event.kind() == StandardWatchEventKinds.ENTRY_MODIFY) {
                if (SIGNALLING.contains(name)) probe.listener.run();
            } else if (probe != null && isShell(probe.cgroup, name)) {
                searchBases();
            }
        }
        key.reset();
    }

    /** A job can create sub-cgroups at any rate, so only a shell's cgroup may trigger a sample. */
    private boolean isShell(SlotCgroup slot, String name) {
        return source.mounts().naming().shellPath(slot.path()).equals(slot.path() + "/" + name)
                && source.hasShellNow(slot);
    }

    private void searchBases() {
        source.cgroupsChanged();
        cgroupsChanged.run();
    }

    @Override
    public void sampled() {
        watchPlaces();
        if (!source.hasBase()) source.cgroupsChanged();
        for (CgroupProbe probe : probes) probe.follow(source.shell(probe.cgroup));
        containers.askIfNeeded(this::searchBases);
    }

    /** A watch on a removed cgroup can stay valid, so the cgroup's inode is compared as well as its path. */
    private void watchPlaces() {
        Map<String, Long> wanted = source.places();
        Set<String> kept = new HashSet<>();
        places.forEach((key, place) -> {
            if (key.isValid() && Objects.equals(wanted.get(place.path()), place.inode())) {
                kept.add(place.path());
            } else {
                key.cancel();
                places.remove(key);
            }
        });
        wanted.forEach((path, inode) -> {
            if (kept.contains(path)) return;
            WatchKey key = register(
                    root.resolve((source.mounts().memory() + path).substring(1)), StandardWatchEventKinds.ENTRY_DELETE);
            if (key != null) places.put(key, new SlotCgroup(path, inode));
            // A cgroup may have appeared here before the watch was set. With no watch, every sample searches.
            source.placesChanged();
            if (key != null) cgroupsChanged.run();
        });
    }

    /** Null if we are out of inotify watches, or the directory has just been removed. */
    private @Nullable WatchKey register(Path directory, WatchEvent.Kind<Path> besidesCreation) {
        try {
            return directory.register(watcher, StandardWatchEventKinds.ENTRY_CREATE, besidesCreation);
        } catch (IOException e) {
            return null;
        }
    }

    @Override
    public Probe probe(SlotCgroup cgroup, Runnable listener) throws IOException {
        CgroupProbe probe = CgroupProbe.open(root, source.mounts(), cgroup, listener, probeWatcher);
        probes.add(probe);
        probe.follow(source.shell(cgroup));
        return probe;
    }

    private final class ProbeWatcher implements CgroupProbe.Watcher {
        @Override
        public @Nullable WatchKey watch(CgroupProbe probe, Path directory) {
            WatchKey key = register(directory, StandardWatchEventKinds.ENTRY_MODIFY);
            if (key != null) watched.put(key, probe);
            return key;
        }

        @Override
        public void closed(CgroupProbe probe, @Nullable WatchKey key) {
            probes.remove(probe);
            // The next run in a reused cgroup may have the same key, so cancel only if the key is still this probe's.
            if (key != null && watched.remove(key, probe)) key.cancel();
        }
    }
}
