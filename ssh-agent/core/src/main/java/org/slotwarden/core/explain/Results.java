package org.slotwarden.core.explain;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.text.Sizes;

/** Collects the findings of a log, each once however often the log repeats it, and no more than a bound. */
final class Results {
    private static final int MAX_FINDINGS = 500;
    private static final int MAX_ASIDES = 5;

    private final Map<String, Finding> findings = new LinkedHashMap<>();
    private final Set<String> notes = new LinkedHashSet<>();
    private final Set<String> asides = new LinkedHashSet<>();
    private long dropped;

    void add(String key, Finding finding) {
        merge(key, finding, 3);
    }

    /** For an account that is as good as the one before it unless it says less. */
    void update(String key, Finding finding) {
        merge(key, finding, 0);
    }

    /** @param moreEvidence what a repetition needs to replace the earlier finding */
    private void merge(String key, Finding finding, int moreEvidence) {
        findings.merge(
                key,
                finding,
                (earlier, later) ->
                        later.evidence().size() >= earlier.evidence().size() + moreEvidence ? later : earlier);
        if (findings.size() <= MAX_FINDINGS) return;
        findings.remove(findings.keySet().iterator().next());
        dropped++;
    }

    void note(String text) {
        notes.add(text);
    }

    /** Something that is no finding, and is worth telling only of a log that has none. */
    void aside(String text) {
        if (asides.size() < MAX_ASIDES) asides.add(text);
    }

    /** @param ifNone the note for a log with no finding */
    Explanation explanation(String ifNone) {
        List<Finding> all = findings.values().stream()
                .sorted(Comparator.comparing(
                        finding -> (Long) requireNonNull(finding.evidence().get(Explanation.LINE))))
                .toList();
        List<String> said = new ArrayList<>();
        if (dropped > 0)
            said.add("These are the last " + MAX_FINDINGS + " findings. The log has " + Sizes.count(dropped)
                    + " before them.");
        if (all.isEmpty()) {
            said.add(ifNone);
            said.addAll(asides);
        }
        said.addAll(notes);
        said.addAll(LogNotes.limitsOf(all));
        return new Explanation(all, List.copyOf(said));
    }
}
