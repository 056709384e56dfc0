package org.slotwarden.daemon.condor.knobs;

import static org.slotwarden.protocol.text.Sizes.MIB;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.DropIn;
import org.slotwarden.core.condor.Knob;
import org.slotwarden.core.condor.KnobFile;
import org.slotwarden.core.condor.KnobSetting;
import org.slotwarden.core.condor.PolicyKnobs;
import org.slotwarden.core.condor.StartdAds;
import org.slotwarden.core.condor.StartdMemory;
import org.slotwarden.daemon.condor.CondorReader;
import org.slotwarden.protocol.model.KnobState;
import org.slotwarden.protocol.text.Causes;

/**
 * Asks HTCondor whether the settings in our knob file are in force.
 *
 * @param failures why a daemon could not be told to reread its configuration
 * @param behind called with each daemon that has not yet read the file
 */
record ReadBack(CondorReader condor, Map<Knob.Reader, String> failures, Consumer<Knob.Reader> behind) {
    private static final int LOOKS = 3;

    List<KnobState> knobs(Map<Knob, String> knobs, @Nullable StartdAds ads) {
        List<KnobState> states = new ArrayList<>();
        Map<String, Map<Knob, String>> alike = new LinkedHashMap<>();
        knobs.forEach((knob, value) -> alike.computeIfAbsent(
                        knob.reader().name() + knob.needsRestart(), key -> new EnumMap<>(Knob.class))
                .put(knob, value));
        for (Map<Knob, String> own : alike.values()) {
            try {
                states.addAll(read(own, ads));
            } catch (IOException e) {
                own.forEach((knob, value) ->
                        states.add(new KnobState(knob.name(), value, KnobState.UNCONFIRMED, Causes.of(e))));
            }
        }
        return List.copyOf(states);
    }

    /** @param knobs must all have the same reader and the same need for a restart */
    private List<KnobState> read(Map<Knob, String> knobs, @Nullable StartdAds ads) throws IOException {
        Knob first = knobs.keySet().iterator().next();
        Knob.Reader reader = first.reader();
        List<String> names = knobs.keySet().stream().map(Knob::condorName).toList();
        Map<String, KnobSetting> files = condor.settings(reader, false, names);
        Map<Knob, String> inFiles = new EnumMap<>(knobs);
        inFiles.entrySet().removeIf(knob -> !shows(files, knob.getKey(), knob.getValue()));
        String state = KnobState.IN_FORCE;
        if (reader == Knob.Reader.STARTER) {
            state = KnobState.NEW_JOBS;
        } else if (first.needsRestart()) {
            // After a reconfig the startd reports the new value, though its slots have not changed.
            if (ads == null
                    || ads.advertisedBytes() == null
                    || !Objects.equals(
                            StartdMemory.advertisedMiB(condor.config(), ads.detectedBytes()),
                            ads.advertisedBytes() / MIB)) state = KnobState.AWAITS_RESTART;
        } else if (!first.isCronJob() || condor.config().runs("STARTD")) {
            requireRunning(
                    reader,
                    names,
                    running -> inFiles.entrySet().stream()
                            .allMatch(knob -> shows(running, knob.getKey(), knob.getValue())));
        }
        String shared = state;
        return knobs.entrySet().stream()
                .map(knob -> inFiles.containsKey(knob.getKey())
                        ? new KnobState(knob.getKey().name(), knob.getValue(), shared, null)
                        : overridden(
                                knob.getKey().name(),
                                knob.getValue(),
                                files.get(knob.getKey().condorName())))
                .toList();
    }

    /** Checks each slot's own START, which a drain or a cron job can replace whatever the files say. */
    KnobState closure() {
        try {
            PolicyKnobs files = condor.policyKnobs();
            String form = KnobFile.leftOpen(files);
            if (form != null) return overridden(form, "false", files.setting(form));
            awaitSlots(true);
            return new KnobState(KnobFile.START, "false", KnobState.IN_FORCE, null);
        } catch (IOException e) {
            return new KnobState(KnobFile.START, "false", KnobState.UNCONFIRMED, Causes.of(e));
        }
    }

    /** Throws unless every slot has our START (if {@code closed}), or no slot has it (otherwise). */
    void awaitSlots(boolean closed) throws IOException {
        if (failures.containsKey(Knob.Reader.STARTD)) throw new IOException(failures.get(Knob.Reader.STARTD));
        String mismatch = "no slot is there yet";
        for (int look = 0; look < LOOKS; look++) {
            Map<String, Boolean> slots = condor.slotsMatchClosure(closed);
            if (!slots.isEmpty() && !slots.containsValue(false)) return;
            mismatch = slots.entrySet().stream()
                    .filter(slot -> !slot.getValue())
                    .findFirst()
                    .map(slot -> slot.getKey()
                            + (closed ? " has a START that lets some jobs in" : " still has Slotwarden's START"))
                    .orElse(mismatch);
        }
        behind.accept(Knob.Reader.STARTD);
        throw new IOException("in the running startd, " + mismatch
                + (closed ? condor.policyKnobs().describeOriginsOutside(DropIn.KNOBS_FILE, KnobFile.START) : ""));
    }

    /** condor_reconfig returns before the daemon has read its files, so check several times. */
    private void requireRunning(Knob.Reader daemon, List<String> names, Predicate<Map<String, KnobSetting>> test)
            throws IOException {
        if (failures.containsKey(daemon)) throw new IOException(failures.get(daemon));
        for (int look = 0; look < LOOKS; look++) if (test.test(condor.settings(daemon, true, names))) return;
        behind.accept(daemon);
        throw new IOException("the running " + daemon.name().toLowerCase(Locale.ROOT) + " has not read it yet");
    }

    private static boolean shows(Map<String, KnobSetting> settings, Knob knob, String value) {
        KnobSetting setting = settings.get(knob.condorName());
        return knob.shows(value, setting == null ? "" : setting.value());
    }

    private static KnobState overridden(String name, String value, @Nullable KnobSetting other) {
        return new KnobState(
                name,
                value,
                KnobState.OVERRIDDEN,
                other == null
                        ? "HTCondor does not read our file"
                        : "HTCondor has \"" + other.value() + "\", from " + other.origin());
    }
}
