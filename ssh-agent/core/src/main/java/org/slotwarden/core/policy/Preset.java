package org.slotwarden.core.policy;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.slotwarden.protocol.text.BadInputException;

/** A starting point for the policy's {@link Rule}. A preset leaves the node's settings and the overrides alone. */
public enum Preset {
    WATCH_ONLY("Watch only", "mode=observe"),
    /** HTCondor's limit does not count swap, so neither does this preset. */
    MATCH_THIS_SITE("Match this site", "mode=hard", "limitBase=htcondor", "swap=ignore", "htcondor.PUBLISH_PEAKS=true"),
    SHARE_THE_NODE("Share the node", "mode=soft"),
    LENIENT("Lenient", "mode=hard", "factor=1.25", "allowance=256M", "graceSeconds=300"),
    STRICT("Strict", "mode=hard");

    /** Names a preset among KEY=VALUE arguments. */
    static final String KEY = "preset";

    private final String label;
    private final String settings;

    Preset(String label, String... settings) {
        this.label = label;
        this.settings = String.join(" ", settings);
    }

    /** Finds a preset by its label, with spaces or hyphens, in any letter case. */
    static Preset named(String typed) {
        for (Preset preset : values()) if (preset.id().equalsIgnoreCase(typed.replace(' ', '-'))) return preset;
        throw new BadInputException(KEY + " is \"" + typed + "\"; expected one of "
                + Stream.of(values()).map(Preset::id).collect(joining(", ")));
    }

    private String id() {
        return label.toLowerCase(Locale.ROOT).replace(' ', '-');
    }

    public String label() {
        return label;
    }

    /** Every key of a {@link Rule}, and the knobs that the preset sets. */
    public ObjectNode keys() {
        ObjectNode given = PolicyKeys.typed(List.of(settings.split(" ", -1)));
        ObjectNode keys = PolicyJson.write(PolicyJson.read(given).rule());
        given.forEachEntry(keys::putIfAbsent);
        return keys;
    }
}
