package org.slotwarden.app.view.detail;

import static java.util.Objects.requireNonNullElse;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.export.Markdown;
import org.slotwarden.app.view.chart.Topic;
import org.slotwarden.app.view.common.Bar;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Offer;

/**
 * What the detail pane shows: the verdicts first, then the chart, then the figures.
 *
 * @param sections section title to label to value
 */
@RecordBuilder
public record Details(
        String heading,
        String subheading,
        List<Card> cards,
        @Nullable Bar bar,
        @Nullable Topic topic,
        Map<String, Map<String, String>> sections)
        implements DetailsBuilder.With {
    static final int MAX_CARDS = 12;

    static Details ofCards(String heading, String subheading, List<Card> cards) {
        return new Details(heading, subheading, cards, null, null, Map.of());
    }

    static Map<String, String> pairs(String... labelsAndValues) {
        Map<String, String> pairs = new LinkedHashMap<>();
        for (int i = 0; i < labelsAndValues.length; i += 2) pairs.put(labelsAndValues[i], labelsAndValues[i + 1]);
        return pairs;
    }

    static String percent(@Nullable Double value) {
        return value == null ? "?" : String.format(Locale.ROOT, "%.1f %%", value);
    }

    Details withSectionsFirst(Map<String, Map<String, String>> more) {
        Map<String, Map<String, String>> all = new LinkedHashMap<>(more);
        all.putAll(sections);
        return withSections(all);
    }

    /** The cards' offers as commands, for menus and the keyboard. */
    public List<Command> commands(Consumer<Offer> taken) {
        return cards.stream()
                .flatMap(card -> card.offers().stream()
                        .map(offer -> new Command(
                                offer.label() + (cards.size() > 1 ? " (" + card.title() + ")" : ""),
                                offer instanceof Offer.Acknowledging
                                        ? "a"
                                        : offer instanceof Offer.Silencing ? "s" : "",
                                offer.changes() ? card.whyOff() : null,
                                () -> taken.accept(offer))))
                .toList();
    }

    public String markdown() {
        Markdown page = new Markdown().heading(1, heading).paragraph(subheading);
        for (Card card : cards) {
            page.heading(2, card.title())
                    .paragraph(card.headline())
                    .paragraph(card.summary())
                    .paragraph(requireNonNullElse(card.remedy(), ""));
            card.notes().forEach(page::paragraph);
        }
        sections.forEach((title, facts) -> {
            if (!facts.isEmpty()) page.heading(2, title).table(facts);
        });
        return page.toString();
    }
}
