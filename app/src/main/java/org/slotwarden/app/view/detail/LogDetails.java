package org.slotwarden.app.view.detail;

import static java.util.stream.Collectors.toCollection;

import java.util.ArrayList;
import java.util.List;
import org.slotwarden.app.view.common.Kinds;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.core.explain.Explanation;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.text.Amounts;
import org.slotwarden.styles.Tone;

/** A log's findings as the cards that a live node would have, but without fixes, since there is no node. */
final class LogDetails {
    private LogDetails() {}

    /** The explanation's notes, if any, form the last card. */
    static Details of(String name, Explanation explanation) {
        List<Card> cards = explanation.findings().stream().map(LogDetails::card).collect(toCollection(ArrayList::new));
        int findings = cards.size();
        if (!explanation.notes().isEmpty())
            cards.add(Card.plain(
                    Tone.PLAIN,
                    findings == 0 ? "Nothing to explain" : "What the log cannot tell",
                    String.join(" ", explanation.notes())));
        return Details.ofCards(name, findings == 0 ? "No findings" : Amounts.count(findings, "finding"), cards);
    }

    private static Card card(Finding finding) {
        return new Card(
                Widgets.tone(finding.severity()),
                Kinds.title(finding.kind()),
                finding.summary(),
                finding.remedy(),
                List.of(Explanation.place(finding)),
                finding.ownerNote() == null ? List.of() : List.of(new Offer.OwnerNote(finding.ownerNote())),
                null);
    }
}
