package org.slotwarden.daemon.condor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.CondorConfig;
import org.slotwarden.core.condor.CondorVersion;
import org.slotwarden.core.condor.DropIn;
import org.slotwarden.core.condor.JobClasses;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.KnobFile;
import org.slotwarden.core.condor.KnobSetting;
import org.slotwarden.core.condor.NoticeConfig;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.condor.SlotNames;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.condor.StartdHistory;
import org.slotwarden.core.condor.hold.JobAds;
import org.slotwarden.core.condor.hold.JobTolerances;
import org.slotwarden.core.enforce.Input;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.core.pool.PoolState;
import org.slotwarden.core.sample.EndedJob;
import org.slotwarden.core.sample.SlotNaming;
import org.slotwarden.daemon.files.DirectoryStore;
import org.slotwarden.daemon.files.FileStore;
import org.slotwarden.daemon.runtime.Commands;
import org.slotwarden.protocol.wire.Wire;

/** HTCondor through its command-line tools and its configuration files. */
public final class CondorTools implements CondorReader, CondorControl {

    private static final int TIMEOUT_SECONDS = 20;
    private static final int UNIT_SECONDS = 5;
    private static final List<String> POLICY_DUMP =
            List.of("condor_config_val", "-subsystem", "startd", "-dump", "-verbose", "-expand", PolicyKnobs.PATTERN);
    private static final String FIRST_SLOT = "SlotID == 1 && SlotType =!= \"Dynamic\"";
    static final String READABLE = "rw-r--r--";

    private final Path runDirectory;
    private final Path configDirectory;

    private final FileStore knobs;
    private volatile @Nullable Path addressFile;
    private volatile @Nullable CondorVersion version;

    /** Every user's condor tools read our configuration files, so the files are world-readable. */
    public CondorTools(Path runDirectory, Path configDirectory) {
        this.runDirectory = runDirectory;
        this.configDirectory = configDirectory;

        knobs = new DirectoryStore(configDirectory, true, READABLE);
    }

    @Override
    public StartdAds ads() throws IOException {
        return StartdAds.parse(adsJson());
    }

    @Override
    public ObjectNode firstSlotAd() throws IOException {
        String json = Commands.run(TIMEOUT_SECONDS, status(List.of("-json", "-constraint", FIRST_SLOT)))
                .orThrow();
        return Wire.JSON.readTree(json).path(0) instanceof ObjectNode ad ? ad : Wire.JSON.createObjectNode();
    }

    @Override
    public PoolState pool() throws IOException {
        PoolState.Builder pool = new PoolState.Builder();
        Commands.stream(
                TIMEOUT_SECONDS,
                List.of("condor_status", "-json", "-constraint", FIRST_SLOT, "-attributes", NoticeConfig.ATTRIBUTES),
                output -> {
                    try (MappingIterator<JsonNode> ads =
                            Wire.JSON.readerFor(JsonNode.class).readValues(output)) {
                        while (ads.hasNextValue()) pool.add(NoticeConfig.read(ads.nextValue()));
                    }
                });
        return pool.build();
    }

    @Override
    public List<EndedJob> endedJobs(long sinceMillis) throws IOException {
        return StartdHistory.parse(Commands.run(
                        TIMEOUT_SECONDS,
                        "condor_history",
                        "-startd",
                        "-since",
                        "CompletionDate < " + (sinceMillis / 1000 - 1),
                        "-limit",
                        Integer.toString(StartdHistory.MAX_ADS),
                        "-json",
                        "-attributes",
                        StartdHistory.ATTRIBUTES)
                .orThrow());
    }

    @Override
    public List<List<@Nullable Long>> evaluate(List<ObjectNode> ads, List<String> expressions) throws IOException {
        return ClassAdEvaluator.evaluate(ads, expressions);
    }

    @Override
    public List<ObjectNode> jobAds(Collection<String> attributes) throws IOException {
        if (!hasSnapshots()) return List.of();
        String json = Commands.run(
                        TIMEOUT_SECONDS,
                        status(List.of(
                                "-snapshot",
                                "-json",
                                "-attributes",
                                "MyType,GlobalJobId," + String.join(",", attributes))))
                .orThrow();
        try (MappingIterator<ObjectNode> ads =
                Wire.JSON.readerFor(ObjectNode.class).readValues(json)) {
            return ads.readAll().stream()
                    .filter(ad -> ad.path("MyType").asText().equals("Slot.Claim"))
                    .toList();
        }
    }

    @Override
    public Map<String, String> jobClasses() throws IOException {
        return hasSnapshots()
                ? JobClasses.parse(Commands.run(
                                TIMEOUT_SECONDS,
                                status(List.of("-snapshot", "-json", "-attributes", JobClasses.ATTRIBUTES)))
                        .orThrow())
                : Map.of();
    }

    /** A startd that cannot show its jobs' ads still says what each slot is doing. */
    Input.JobsRead tolerances() throws IOException {
        List<String> query = List.of("-json", "-attributes", JobTolerances.ATTRIBUTES);
        return JobTolerances.parse(Commands.run(
                        TIMEOUT_SECONDS, status(hasSnapshots() ? joined(List.of("-snapshot"), query) : query))
                .orThrow());
    }

    public String adsJson() throws IOException {
        return Commands.run(TIMEOUT_SECONDS, status(List.of("-json", "-attributes", StartdAds.ATTRIBUTES)))
                .orThrow();
    }

    /**
     * Builds a condor_status command that names the startd by address. Given a name that is not the startd's own, condor_status
     * asks the collector, and may reach another startd.
     */
    private List<String> status(List<String> arguments) throws IOException {
        Path file = addressFile;
        if (file == null)
            file = Path.of(
                    Commands.run(TIMEOUT_SECONDS, "condor_config_val", "-subsystem", "startd", "STARTD_ADDRESS_FILE")
                            .orThrow()
                            .strip());

        // The file is on a disk, which may hang.
        String address = Commands.run(TIMEOUT_SECONDS, "head", "-n", "1", "--", file.toString())
                .out()
                .strip();
        addressFile = address.startsWith("<") ? file : null;
        if (!address.startsWith("<"))
            throw new IOException("the startd is not running: there is no address in " + file);
        return joined(List.of("condor_status", "-direct", address), arguments);
    }

    boolean hasSnapshots() throws IOException {
        CondorVersion known = version;
        if (known == null) known = CondorVersion.find(value("CONDOR_VERSION"));
        version = known;
        return known != null && known.hasSnapshots();
    }

    /** Checks the HTCondor version that is installed now, not the cached one. */
    boolean evictsWithReason() throws IOException {
        CondorVersion installed = CondorVersion.find(value("CONDOR_VERSION"));
        return installed != null && installed.evictsWithReason();
    }

    /** One line for each of the startd's own ads, with the tab-separated values of these expressions. */
    String snapshot(List<String> columns) throws IOException {
        return Commands.run(TIMEOUT_SECONDS, status(joined(List.of("-snapshot", "-af:t"), columns)))
                .orThrow();
    }

    @Override
    public Map<String, HoldCode> awaitedCodes(Collection<String> globalJobIds) throws IOException {
        Map<String, HoldCode> codes = new HashMap<>();
        if (!hasSnapshots()) globalJobIds.forEach(id -> codes.put(id, HoldCode.OWN));
        else if (!globalJobIds.isEmpty())
            Commands.stream(
                    TIMEOUT_SECONDS,
                    status(List.of("-snapshot", "-json", "-constraint", JobAds.constraint(globalJobIds))),
                    output -> codes.putAll(JobAds.awaitedCodes(output, globalJobIds)));
        return codes;
    }

    @Override
    public boolean startdIsDown() {
        try {
            return Commands.run(UNIT_SECONDS, "pgrep", "-x", "condor_startd").status() == 1;
        } catch (IOException unknown) {
            return false;
        }
    }

    /** With no job ad, a START that a later file has opened to some jobs is undefined. A drain replaces our START with its own. */
    @Override
    public Map<String, Boolean> slotsMatchClosure(boolean closed) throws IOException {
        String marked = "regexp(" + KnobFile.CLOSED_MARKER + ", unparse(%s))";
        String start = marked.formatted(KnobFile.START);
        String limits = marked.formatted(KnobFile.RESOURCE_LIMITS);
        String test = closed
                ? "ifThenElse(Draining =?= true, Requirements =?= false, " + start + " && Start =?= false)"
                : "!" + start + " && !" + limits;
        Map<String, Boolean> slots = new TreeMap<>(SlotNaming.ORDER);
        Commands.run(TIMEOUT_SECONDS, status(List.of("-af:t", "Name", test)))
                .orThrow()
                .lines()
                .map(line -> line.split("\t", -1))
                .filter(cells -> cells.length == 2)
                .forEach(cells -> slots.put(
                        SlotNames.CONDOR.shorten(cells[0]), cells[1].strip().equals("true")));
        return slots;
    }

    /** The knobs that affect memory, and systemd's settings of HTCondor's unit, in the format that a capture stores. */
    public String dump() throws IOException {
        List<String> command = new ArrayList<>(List.of("condor_config_val", "-dump", "-expand"));
        command.addAll(CondorConfig.PATTERNS);
        String dump = Commands.run(TIMEOUT_SECONDS, command).orThrow();
        String unit = "";
        try {
            unit = Commands.run(
                            UNIT_SECONDS, "systemctl", "show", "-p", "ActiveState", "-p", "Delegate", "condor.service")
                    .out();
        } catch (IOException e) { // Closing the node must work even if systemd hangs.
        }
        return unit.contains("ActiveState=active")
                ? dump + "\n" + CondorConfig.DELEGATE + " = " + (unit.contains("Delegate=yes") ? "yes" : "no") + "\n"
                : dump;
    }

    @Override
    public CondorConfig config() throws IOException {
        return CondorConfig.parse(dump());
    }

    @Override
    public synchronized void install() throws IOException {
        List<Path> directories = configDirectories();
        Path last = directories.get(directories.size() - 1);
        if (!last.isAbsolute()) throw new IOException("HTCondor has no LOCAL_CONFIG_DIR to put " + DropIn.NAME + " in");
        // A site may keep the same lines under a name that sorts later.
        if (Files.exists(last.resolve(DropIn.NAME))) return;
        new DirectoryStore(last, true, READABLE)
                .replace(DropIn.NAME, staticFile().getBytes(UTF_8));
    }

    public String staticFile() {
        return DropIn.text(configDirectory.toString(), runDirectory.toString());
    }

    @Override
    public String knobFile() throws IOException {
        return knobs.read(DropIn.KNOBS_FILE)
                .map(bytes -> new String(bytes, UTF_8))
                .orElse("");
    }

    @Override
    public void setKnobFile(String text) throws IOException {
        if (text.isEmpty()) knobs.delete(DropIn.KNOBS_FILE);
        else knobs.replace(DropIn.KNOBS_FILE, text.getBytes(UTF_8));
    }

    @Override
    public void restartStartdPeacefully() throws IOException {
        Commands.run(TIMEOUT_SECONDS, "condor_restart", "-peaceful", "-daemon", "startd")
                .orThrow();
    }

    @Override
    public void reconfig(Knob.Reader daemon) throws IOException {
        Commands.run(
                        TIMEOUT_SECONDS,
                        "condor_reconfig",
                        "-daemon",
                        daemon.name().toLowerCase(Locale.ROOT))
                .orThrow();
    }

    /** The verbose form gives the name that was in force, such as "STARTD.PREEMPT" for "PREEMPT". */
    @Override
    public Map<String, KnobSetting> settings(Knob.Reader daemon, boolean running, List<String> names)
            throws IOException {
        String name = daemon.name().toLowerCase(Locale.ROOT);
        List<String> query = running
                ? List.of("condor_config_val", "-verbose", "-" + name)
                : List.of("condor_config_val", "-verbose", "-subsystem", name);
        Commands.Result result = Commands.run(TIMEOUT_SECONDS, joined(query, names));
        Map<String, KnobSetting> settings = new HashMap<>();
        KnobSetting.parse(result.out())
                .forEach((knob, setting) -> settings.put(knob.substring(knob.lastIndexOf('.') + 1), setting));
        // An undefined knob fails the command too.
        if (result.status() != 0 && settings.isEmpty() && !(result.out() + result.err()).contains("Not defined"))
            throw result.failure();
        return settings;
    }

    @Override
    public PolicyKnobs policyKnobs() throws IOException {
        return new PolicyKnobs(
                KnobSetting.parse(Commands.run(TIMEOUT_SECONDS, POLICY_DUMP).orThrow()));
    }

    @Override
    public PolicyKnobs policyKnobsWith(String lines) throws IOException {
        List<String> sources = value("-config")
                .lines()
                .filter(line -> line.startsWith("\t") || line.startsWith("/"))
                .map(String::strip)
                .toList();
        if (sources.isEmpty()) throw new IOException("HTCondor has no configuration file");
        Path trial = Files.createTempFile("slotwarden", ".conf");
        try {
            Files.writeString(trial, TrialConfig.of(sources, configDirectories(), lines));
            return new PolicyKnobs(KnobSetting.parse(Commands.run(
                            TIMEOUT_SECONDS, joined(List.of("env", "CONDOR_CONFIG=" + trial), POLICY_DUMP))
                    .orThrow()));
        } finally {
            Files.delete(trial);
        }
    }

    private static List<Path> configDirectories() throws IOException {
        return Stream.of(value("LOCAL_CONFIG_DIR").split("[,\\s]+", -1))
                .map(Path::of)
                .toList();
    }

    private static List<String> joined(List<String> first, List<String> rest) {
        return Stream.concat(first.stream(), rest.stream()).toList();
    }

    private static String value(String knob) throws IOException {
        return Commands.run(TIMEOUT_SECONDS, "condor_config_val", knob)
                .orThrow()
                .strip();
    }
}
