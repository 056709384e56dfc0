package org.slotwarden.protocol.text;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Failures as one plain line. */
public final class Causes {
    private Causes() {}

    /** Adds the reason for file-system exceptions, whose messages give only the path. */
    public static String of(Throwable failure) {
        if (failure instanceof UncheckedIOException
                || failure instanceof CompletionException
                || failure instanceof ExecutionException) {
            if (failure.getCause() != null) return of(failure.getCause());
        }
        if (failure instanceof JsonProcessingException json) return JsonErrors.of(json);
        String message =
                requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName());
        if (failure instanceof NoSuchFileException) return message + ": no such file or directory";
        if (failure instanceof AccessDeniedException) return message + ": permission denied";
        if (failure instanceof FileAlreadyExistsException) return message + ": already exists";
        return message.strip().lines().findFirst().orElse("");
    }
}
