package org.slotwarden.daemon.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.files.NodeFiles;
import org.slotwarden.core.inspect.Capture;
import org.slotwarden.core.inspect.Redaction;
import org.slotwarden.core.kernel.CgroupMounts;
import org.slotwarden.core.kernel.FileSampleSource;
import org.slotwarden.core.kernel.FileSurveySource;
import org.slotwarden.core.kernel.ScheddReader;
import org.slotwarden.core.kernel.Shell;
import org.slotwarden.core.sample.JobProcesses;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotSample;
import org.slotwarden.core.sample.Survey;
import org.slotwarden.daemon.node.DockerTools;
import org.slotwarden.daemon.node.KernelLog;
import org.slotwarden.daemon.node.LiveFiles;
import org.slotwarden.protocol.model.ScheddReport;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Sizes;

/** Saves the files that describe a node's memory. Omits environments, claim ids and command lines, except a starter's slot. */
final class CaptureWriter {
    private static final List<String> NODE_FILES = List.of(
            "/proc/meminfo",
            "/proc/vmstat",
            "/proc/stat",
            "/proc/loadavg",
            "/proc/swaps",
            "/proc/cgroups",
            "/proc/uptime",
            "/proc/pressure/memory",
            "/proc/self/mountinfo",
            "/proc/spl/kstat/zfs/arcstats",
            "/proc/sys/kernel/hostname",
            "/proc/sys/kernel/osrelease",
            "/proc/sys/kernel/random/boot_id");
    private static final Pattern CGROUP_FILES =
            Pattern.compile("freezer\\.state|cgroup\\.(controllers|subtree_control|type|procs|events|stat|freeze)"
                    + "|memory\\.(current|max|high|low|min|peak|stat|events(\\.local)?|pressure|oom\\.group|swap\\.(current|max)|oom_control|failcnt"
                    + "|soft_limit_in_bytes|(memsw\\.|kmem\\.)?(usage|limit|max_usage)_in_bytes)");
    private static final int MAX_SUB_CGROUPS = 256;
    private static final long MAX_BYTES = 24 * MIB;

    private final Places places;
    private final NodeFiles files;
    private final SortedMap<String, String> texts = new TreeMap<>();
    private final List<String> missing = new ArrayList<>();
    private long bytes;

    CaptureWriter(Places places) throws IOException {
        this.places = places;
        files = new LiveFiles(places.root());
    }

    /** Returns what could not be captured. */
    List<String> write(Path file) throws IOException {
        Path directory = requireNonNullElse(file.toAbsolutePath().getParent(), file);
        if (Files.isDirectory(file)) throw new BadInputException(file + ": is a directory");
        if (!Files.isDirectory(directory)) throw new BadInputException(file + ": there is no directory " + directory);
        FileSampleSource source = new FileSampleSource(files, SlotNames.CONDOR);
        source.sample(true);
        Set<String> containers = source.containers().toAskAbout();
        if (!containers.isEmpty()) add(Capture.CONTAINERS, DockerTools::containers);
        source.containers().listed(texts.getOrDefault(Capture.CONTAINERS, ""), containers);
        // Ask the startd between two samples, so that no cgroup is paired with its slot's next or previous job.
        Set<SlotCgroup> before =
                source.sample(true).slots().stream().map(SlotSample::cgroup).collect(toSet());
        add(Capture.SLOT_ADS, () -> places.condor().adsJson());
        List<SlotCgroup> slots = source.sample(true).slots().stream()
                .map(SlotSample::cgroup)
                .filter(before::contains)
                .toList();
        NODE_FILES.forEach(this::copy);
        List<SlotCgroup> withShells = new ArrayList<>(slots);
        for (SlotCgroup slot : slots) {
            Shell shell = source.shell(slot);
            if (shell != null) withShells.add(shell.cgroup());
        }
        copyCgroups(source.mounts(), withShells);
        for (String pid : files.names("/proc")) {
            if (pid.matches("\\d+")
                    && requireNonNullElse(files.read("/proc/" + pid + "/comm"), "")
                            .startsWith("condor_")) copyProcess(pid);
        }
        for (SlotCgroup slot : slots) source.pids(slot).forEach(pid -> copyProcess(pid.toString()));
        source.blockedBesides(Set.of(), false).forEach(thread -> copyProcess(Integer.toString(thread.pid())));
        if (bytes > MAX_BYTES) missing.add("some processes and threads, beyond " + Sizes.mib(MAX_BYTES));
        add(Capture.CONFIG, () -> Redaction.config(places.condor().dump()));
        copySurvey(source.mounts(), CondorConfig.parse(texts.getOrDefault(Capture.CONFIG, "")));
        add(Capture.KERNEL_LOG, () -> Redaction.kernelLog(new KernelLog(places.root()).lines()));
        texts.put(Capture.FORMAT_FILE, Capture.FORMAT + "\n");
        pack(file, directory);
        return missing;
    }

    /** Copies the evidence of escaped jobs and of the schedd. Of files that may hold more, keeps only the part the agent reads. */
    private void copySurvey(CgroupMounts mounts, CondorConfig config) {
        Survey survey = new FileSurveySource(files, mounts).survey(config);
        survey.starters()
                .forEach((starter, slot) -> texts.put(
                        "/proc/" + starter.pid() + "/cmdline", String.join("\0", "condor_starter", "-a", slot, "")));
        for (JobProcesses job : survey.jobs()) {
            job.outside().forEach(task -> copyProcess(Integer.toString(task.pid())));
            if (job.complaint() != null)
                texts.put(
                        config.starterLog(job.slot()),
                        "0/0/0 0:0:0 (pid:" + job.starter().pid() + ") " + job.complaint() + "\n");
        }
        ScheddReport schedd = survey.scheddReport();
        if (schedd == null) return;
        String adFile = config.scheddAd();
        String ad = adFile == null ? null : files.read(adFile);
        if (ad != null)
            texts.put(
                    adFile,
                    ad.lines()
                            .filter(line -> ScheddReader.AD_ATTRIBUTES.contains(line.split(" ", -1)[0]))
                            .collect(joining("\n", "", "\n")));
        if (schedd.queueLogBytes() != null) texts.put(ScheddReader.LOG_BYTES_FILE, schedd.queueLogBytes() + "\n");
        if (schedd.spoolFreeBytes() != null) texts.put(ScheddReader.FREE_BYTES_FILE, schedd.spoolFreeBytes() + "\n");
    }

    private void copyCgroups(CgroupMounts mounts, List<SlotCgroup> slots) {
        Set<String> paths = new TreeSet<>(List.of(""));
        for (String parent : List.of("", "/system.slice")) {
            files.directories(mounts.memory() + parent).stream()
                    .filter(child -> !mounts.naming().isSlot(child.name(), mounts.version()))
                    .forEach(child -> paths.add(parent + "/" + child.name()));
        }
        for (SlotCgroup slot : slots) {
            for (String path = slot.path(); !path.isEmpty(); path = path.substring(0, path.lastIndexOf('/')))
                paths.add(path);
            files.readBelow(mounts.memory() + slot.path(), "cgroup.procs", MAX_SUB_CGROUPS)
                    .texts()
                    .forEach((below, procs) -> {
                        if (below.isEmpty()) return;
                        paths.add(slot.path() + "/" + below);
                        texts.put(mounts.memory() + slot.path() + "/" + below + "/cgroup.procs", procs);
                    });
        }
        for (String mount : Set.copyOf(mounts.controllers().values())) {
            for (String path : paths) {
                files.names(mount + path).stream()
                        .filter(CGROUP_FILES.asMatchPredicate())
                        .forEach(name -> copy(mount + path + "/" + name));
            }
        }
    }

    private void copyProcess(String pid) {
        if (bytes > MAX_BYTES) return;
        for (String name : List.of("stat", "statm", "status", "cgroup", "wchan", "comm", "oom_score_adj"))
            copy("/proc/" + pid + "/" + name);
        for (String tid : files.names("/proc/" + pid + "/task")) {
            String task = "/proc/" + pid + "/task/" + tid;
            if (bytes > MAX_BYTES) return;
            copy(task + "/stat");
            copy(task + "/wchan");
            if (!texts.getOrDefault(task + "/stat", "").contains(") D ")) continue;
            copy(task + "/stack");
            copy(task + "/status");
            copy("/proc/" + pid + "/mountinfo");
        }
    }

    private void copy(String path) {
        String text = files.read(path);
        if (text == null) return;
        texts.put(path, path.endsWith("/mountinfo") ? Redaction.mounts(text) : text);
        bytes += text.length() + path.length();
    }

    private interface Text {
        String get() throws IOException;
    }

    private void add(String path, Text text) {
        try {
            texts.put(path, text.get());
        } catch (IOException e) {
            missing.add(path.substring(1) + ": " + Causes.of(e));
        }
    }

    /** Writes the file atomically. Only its owner may read it, since it quotes the kernel log. */
    private void pack(Path file, Path directory) throws IOException {
        Path draft = Files.createTempFile(directory, ".capture", null);
        try {
            try (TarArchiveOutputStream tar =
                    new TarArchiveOutputStream(new GZIPOutputStream(Files.newOutputStream(draft)), UTF_8.name())) {
                tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
                for (Map.Entry<String, String> text : texts.entrySet()) {
                    byte[] content = text.getValue().getBytes(UTF_8);
                    TarArchiveEntry entry = new TarArchiveEntry(text.getKey().substring(1));
                    entry.setSize(content.length);
                    entry.setModTime(System.currentTimeMillis() / 1000 * 1000);
                    tar.putArchiveEntry(entry);
                    tar.write(content);
                    tar.closeArchiveEntry();
                }
            }
            // A rename would replace a device or a pipe, where the user meant to write to it.
            if (Files.exists(file) && !Files.isRegularFile(file)) Files.write(file, Files.readAllBytes(draft));
            else Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
