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

/** Collects a log's findings without duplicates, keeping only the last {@link #MAX_FINDINGS}. */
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

    /** Replaces an earlier finding with the same key, unless the new finding has less evidence. */
    void update(String key, Finding finding) {
        merge(key, finding, 0);
    }

    /** @param moreEvidence how many more evidence entries a duplicate needs to replace the earlier finding */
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

    /** Adds a remark that is shown only if the log has no findings. */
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
