package org.slotwarden.app.view.detail;

import atlantafx.base.theme.Styles;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javafx.animation.PauseTransition;
import javafx.animation.Timeline;
import javafx.application.Platform;
import javafx.scene.control.Button;
import javafx.scene.control.ButtonType;
import javafx.scene.control.Dialog;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.TextArea;
import javafx.scene.control.TextFormatter;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.stage.Window;
import javafx.util.Duration;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.explain.LogReading;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** Explains a pasted or opened log. The node that wrote the log does not need an agent. */
public final class ExplainDialog {
    /** A text area lays out all of its text, so a longer paste is read without being shown. */
    private static final int MAX_SHOWN_CHARS = 100_000;

    private static final int CARDS_AT_ONCE = 25;
    private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;]*[mK]");
    private static final String PASTED = "The pasted log";

    private final Dialog<ButtonType> dialog;
    private final TextArea text = new TextArea();
    private final PauseTransition settle = new PauseTransition(Duration.millis(300));
    private final Label state = Widgets.text("", "toned");
    private final ProgressBar progress = new ProgressBar(0);
    private final HBox working = Widgets.row(8, progress, Widgets.small("Stop", () -> clear("Stopped.")));
    private final CardList cards = new CardList(this::take);
    private final Button more = Widgets.small("Show more", this::showMore);
    private final Button copy = Widgets.small("Copy as Markdown", this::copy);
    private final ScrollPane scroll = Widgets.growingScroll(new VBox(12, cards.view(), more), 400);
    private @Nullable LogReading reading;
    private Details details = Details.ofCards("", "", List.of());
    private int shownCards;

    public ExplainDialog(Window owner, Supplier<Optional<Path>> chooseFile) {
        text.setId("log");
        text.setAccessibleText("The log");
        text.setPromptText("Paste the output of dmesg or journalctl, a syslog, or a mail that quotes one.");
        text.setPrefRowCount(6);
        text.setMinHeight(Region.USE_PREF_SIZE);
        text.setTextFormatter(new TextFormatter<>(this::filter));
        settle.setOnFinished(event -> explain(PASTED, LogReading.of(text.getText())));
        progress.setAccessibleText("Reading the log");
        working.setMinWidth(Region.USE_PREF_SIZE);
        scroll.setAccessibleText("Findings");
        Stream.of(working, more, copy).forEach(part -> part.managedProperty().bind(part.visibleProperty()));
        Button open = Widgets.small(
                "Open a file…",
                () -> chooseFile.get().ifPresent(file -> explainUnshown(file.toString(), LogReading.of(file))));
        dialog = Widgets.dialog(
                owner,
                "Explain a log",
                Widgets.text("Explain a log", Styles.TITLE_4),
                text,
                Widgets.row(12, open, state, Widgets.spring(), working, copy),
                scroll);
        ((Region) dialog.getDialogPane().getContent()).setPrefWidth(820);
        dialog.getDialogPane().getButtonTypes().add(ButtonType.CLOSE);
        dialog.setResizable(true);
        clear("");
    }

    public void show() {
        Timeline pulse = Widgets.every(150, () -> progress.setProgress(reading == null ? 0 : reading.progress()));
        dialog.setOnHidden(event -> {
            pulse.stop();
            clear("");
        });
        dialog.show();
        text.requestFocus();
    }

    private TextFormatter.@Nullable Change filter(TextFormatter.Change change) {
        if (!change.isContentChange()) return change;
        String whole = change.getControlNewText();
        if (whole.length() > MAX_SHOWN_CHARS) {
            Platform.runLater(() -> explainUnshown(PASTED + ", which is too long to show", LogReading.of(whole)));
            return null;
        }
        // A text area drops control characters, which would join lines and leave the rest of each colour code behind.
        String added = COLOUR.matcher(change.getText()).replaceAll("").replaceAll("\r\n?", "\n");
        if (!added.equals(change.getText())) {
            change.setText(added);
            change.selectRange(change.getRangeStart() + added.length(), change.getRangeStart() + added.length());
        }
        if (whole.isBlank()) clear("");
        else settle.playFromStart();
        return change;
    }

    private void explainUnshown(String name, LogReading next) {
        text.clear();
        explain(name, next);
    }

    private void explain(String name, LogReading next) {
        clear(name + ": reading…");
        reading = next;
        working.setVisible(true);
        Widgets.onUi(
                next.result(),
                explanation -> {
                    if (!next.equals(reading)) return;
                    Details read = LogDetails.of(name, explanation);
                    clear(name + ": " + read.subheading().toLowerCase(Locale.ROOT) + ".");
                    details = read;
                    copy.setVisible(true);
                    showMore();
                    scroll.setVvalue(0);
                },
                problem -> {
                    if (next.equals(reading)) clear(Tone.WARNING.signed(problem));
                });
    }

    /** Cancels any reading in progress, removes the cards, and shows the given message. */
    private void clear(String words) {
        settle.stop();
        if (reading != null) reading.result().cancel(false);
        reading = null;
        state.setText(Printable.of(words));
        shownCards = 0;
        cards.show(List.of(), true);
        Stream.of(working, more, copy).forEach(part -> part.setVisible(false));
    }

    /** Shows the next batch of cards. The last card has the notes, and is always shown. */
    private void showMore() {
        List<Card> all = details.cards();
        shownCards += CARDS_AT_ONCE;
        int hidden = Math.max(0, all.size() - 1 - shownCards);
        cards.show(
                hidden == 0
                        ? all
                        : Stream.concat(all.stream().limit(shownCards), Stream.of(all.get(all.size() - 1)))
                                .toList(),
                true);
        more.setText("Show more (" + hidden + " left)");
        more.setVisible(hidden > 0);
    }

    private void take(Offer offer) {
        if (offer instanceof Offer.OwnerNote note) Widgets.copy(Printable.of(note.text()));
    }

    private void copy() {
        Widgets.copy(details.markdown());
    }
}
