package org.slotwarden.app.policy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.slotwarden.core.policy.PolicyJson;
import org.slotwarden.core.policy.PolicyKeys;

/** A starting point for a job's rule. It leaves the node's settings, the overrides and HTCondor's knobs alone. */
public enum Preset {
    WATCH_ONLY("Watch only", "mode=observe"),
    SHARE_THE_NODE("Share the node", "mode=soft"),
    LENIENT("Lenient", "mode=hard", "factor=1.25", "allowance=256M", "graceSeconds=300"),
    STRICT("Strict", "mode=hard");

    private final String label;
    private final String settings;

    Preset(String label, String... settings) {
        this.label = label;
        this.settings = String.join(" ", settings);
    }

    public String label() {
        return label;
    }

    /** Every key of {@link Setting#RULE}. */
    public ObjectNode keys() {
        return PolicyKeys.of(PolicyJson.read(PolicyKeys.typed(List.of(settings.split(" ", -1)))))
                .retain(Setting.RULE.stream().map(Setting::key).toList());
    }
}
