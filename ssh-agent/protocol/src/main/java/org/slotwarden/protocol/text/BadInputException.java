package org.slotwarden.protocol.text;

/** Input that a person gave is wrong. The message names the place and the value, and is fit to show as it is. */
public final class BadInputException extends RuntimeException {
    public BadInputException(String message) {
        super(message);
    }
}
