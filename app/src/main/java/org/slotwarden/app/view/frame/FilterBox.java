package org.slotwarden.app.view.frame;

import atlantafx.base.controls.CustomTextField;
import atlantafx.base.theme.Styles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import org.controlsfx.control.textfield.AutoCompletionBinding;
import org.controlsfx.control.textfield.TextFields;
import org.slotwarden.app.filter.Completions;
import org.slotwarden.app.filter.Filter;
import org.slotwarden.app.filter.Subjects;
import org.slotwarden.app.fleet.Fleet;
import org.slotwarden.app.fleet.NodeState;
import org.slotwarden.app.incident.IncidentLog;
import org.slotwarden.app.store.Settings;
import org.slotwarden.app.view.act.ConfirmDialog;
import org.slotwarden.app.view.common.Command;
import org.slotwarden.app.view.common.Widgets;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.styles.Tone;

/** The one filter over the whole fleet, with completion and saved filters. */
public final class FilterBox {
    private static final int LARGE_FLEET_NODES = 100;

    private static final String SAVED = "filter:";

    private final Fleet fleet;
    private final IncidentLog incidents;
    private final Settings settings;

    private final CustomTextField field = new CustomTextField();
    private final MenuButton saved = new MenuButton();
    private final Label problem = Widgets.line("", "toned", "filter-problem");
    private final AutoCompletionBinding<String> completion;
    private final Consumer<String> status;
    private Filter filter = Filter.NONE;
    private boolean tabPressed;
    private volatile Offered offered = new Offered("", List.of());

    private record Offered(String typed, List<String> completions) {}

    /** @param entered called when the operator presses Enter */
    public FilterBox(
            Fleet fleet,
            IncidentLog incidents,
            Settings settings,
            Consumer<Filter> changed,
            Runnable entered,
            Consumer<String> status) {
        this.fleet = fleet;
        this.incidents = incidents;
        this.settings = settings;

        this.status = status;
        field.setId("filter");
        field.setPromptText("Filter or job id:  owner:alice used>90%   ( / )");
        field.setAccessibleText("Filter");
        field.setMinWidth(120);
        field.setOnAction(event -> entered.run());
        field.textProperty().addListener((observable, before, text) -> {
            try {
                filter = Filter.parse(text);
                problem.setText("");
                changed.accept(filter);
            } catch (BadInputException e) {
                problem.setText(Tone.WARNING.signed(
                        "The last filter that made sense still applies: " + Printable.of(Causes.of(e)) + "."));
            }
            field.pseudoClassStateChanged(
                    Styles.STATE_DANGER, !problem.getText().isEmpty());
        });
        completion = TextFields.bindAutoCompletion(field, request -> complete(request.getUserText()));
        guardAgainstStaleSuggestions(entered);
        // The popup is styled once before it has the window's stylesheets, and would fail to look up these colours.
        completion.getAutoCompletionPopup().setStyle("-fx-color: gray; -fx-control-inner-background: gray;");
        completion.setDelay(60);
        completion.setVisibleRowCount(12);
        completion.setPrefWidth(380);
        Tone.WARNING.apply(problem);
        problem.setMaxWidth(Double.MAX_VALUE);
        problem.visibleProperty().bind(problem.textProperty().isNotEmpty());
        problem.managedProperty().bind(problem.visibleProperty());
        saved.setId("saved-filters");
        saved.setAccessibleText("Saved filters");
        saved.getStyleClass().addAll(Styles.FLAT, "inset");
        saved.setFocusTraversable(false);
        Widgets.fillWhenShown(saved, this::commands);
        field.setRight(saved);
        CompletableFuture<?> unused =
                CompletableFuture.runAsync(this::warmUp, CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS));
    }

    /**
     * The suggestions shown can be for an earlier text. Enter then leaves the typed text unchanged. Tab takes a
     * suggestion that still fits, and keeps the focus in the box, where the next keys are text and not shortcuts.
     */
    private void guardAgainstStaleSuggestions(Runnable entered) {
        var popup = completion.getAutoCompletionPopup();
        var accept = popup.getOnSuggestion();
        popup.addEventFilter(KeyEvent.KEY_PRESSED, key -> tabPressed = key.getCode() == KeyCode.TAB);
        popup.setOnSuggestion(event -> {
            String typed = field.getText();
            String suggestion = event.getSuggestion();
            Offered last = offered;
            if ((last.typed().equals(typed) && last.completions().contains(suggestion))
                    || (tabPressed && suggestion.regionMatches(true, 0, typed, 0, typed.length()))) {
                accept.handle(event);
                return;
            }
            popup.hide();
            if (!tabPressed) entered.run();
        });
    }

    /** Runs off the UI thread. */
    private List<String> complete(String typed) {
        List<String> completions = Completions.of(
                typed,
                fleet.nodes(),
                incidents.entries().stream().map(entry -> new Subjects.OfFinding(entry.node(), null, entry.finding())));
        offered = new Offered(typed, completions);
        return completions;
    }

    /** Whether the text fails to parse, so that the last valid filter still applies. */
    public boolean isInvalid() {
        return !problem.getText().isEmpty();
    }

    /** Without this, class loading and JIT compilation make the first filter on a large fleet three times slower. */
    private void warmUp() {
        List<NodeState> nodes = fleet.nodes();
        if (nodes.size() < LARGE_FLEET_NODES) return;
        for (String text : List.of("owner:x used>90%", "x")) {
            Filter sample = Filter.parse(text);
            nodes.forEach(sample::shows);
        }
        List<String> unused = Completions.of("owner:x", nodes, Stream.empty());
    }

    public Node view() {
        return field;
    }

    public Node problem() {
        return problem;
    }

    public Filter filter() {
        return filter;
    }

    public boolean isEmpty() {
        return field.getText().isEmpty();
    }

    public void set(String text) {
        field.setText(text);
    }

    public void focus() {
        field.requestFocus();
        field.selectAll();
    }

    public List<Command> commands() {
        List<Command> commands = new ArrayList<>();
        Map<String, String> all = settings.all(SAVED, String.class);
        all.forEach((name, text) -> commands.add(Command.of("Filter: " + name, () -> set(text))));
        commands.add(Command.of("Save this filter…", this::save).off(filter.isEmpty() ? "type one first" : null));
        all.forEach((name, text) -> {
            if (text.equals(filter.text()))
                commands.add(Command.of("Forget filter " + name, () -> settings.remove(SAVED + name)));
        });
        return commands;
    }

    private void save() {
        String text = filter.text();
        ConfirmDialog.show(
                field.getScene().getWindow(),
                "Save",
                "Save this filter?",
                text,
                "Its name",
                text,
                typed -> {
                    String name = typed.strip();
                    if (name.isEmpty()) throw new BadInputException("it needs a name");
                    settings.get(SAVED + name, String.class)
                            .filter(other -> !other.equals(text))
                            .ifPresent(other -> {
                                throw new BadInputException("\"" + name + "\" is taken by: " + other);
                            });
                    settings.put(SAVED + name, text);
                    return CompletableFuture.completedFuture(name);
                },
                () -> status.accept("Saved. It is under the arrow in the filter box, and in the palette."));
    }
}
