package org.slotwarden.app.view.frame;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.stage.FileChooser;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.threads.Background;
import org.slotwarden.app.view.common.Widgets;

/** Opening files and saving exports. The files are read and written off the UI thread. */
public record FileActions(Picker picker, Consumer<String> status) {
    /** Asks the operator for a file. */
    public interface Picker {
        /** @param toSave the name to suggest; null to choose a file that exists */
        Optional<Path> pick(@Nullable String toSave);

        static Picker standard(Window owner) {
            return toSave -> {
                FileChooser chooser = new FileChooser();
                chooser.setTitle(toSave == null ? "Open" : "Export");
                chooser.setInitialFileName(toSave);
                return Optional.ofNullable(
                                toSave == null ? chooser.showOpenDialog(owner) : chooser.showSaveDialog(owner))
                        .map(File::toPath);
            };
        }
    }

    /** Writes a file, and returns a message for the status line. */
    public interface Writing {
        String to(Path file) throws IOException;
    }

    public <T> void open(Function<Path, T> reading, Consumer<T> opened) {
        picker.pick(null).ifPresent(file -> {
            status.accept("Opening " + file + "…");
            Widgets.onUi(
                    CompletableFuture.supplyAsync(() -> reading.apply(file)),
                    read -> {
                        status.accept("Opened " + file + ".");
                        opened.accept(read);
                    },
                    status);
        });
    }

    public void save(String name, Writing writing) {
        picker.pick(name).ifPresent(file -> Widgets.onUi(Background.supply(() -> writing.to(file)), status, status));
    }

    public void export(String name, Supplier<String> text) {
        save(name, file -> "Saved " + Files.writeString(file, text.get()) + ".");
    }
}
