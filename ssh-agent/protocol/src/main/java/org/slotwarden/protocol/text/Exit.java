package org.slotwarden.protocol.text;

import java.io.PrintWriter;

/** How the agent's and the console's commands fail: one plain line, and status 2 for bad usage or input, otherwise 1. */
public final class Exit {
    public static final int FAILED = 1;
    public static final int BAD_INPUT = 2;

    private Exit() {}

    public static int failure(String program, Throwable failure, PrintWriter err) {
        return say(program, Causes.of(failure), err, failure instanceof BadInputException ? BAD_INPUT : FAILED);
    }

    /** @param command in full, such as "slotwarden-agent policy" */
    public static int usage(String command, String message, PrintWriter err) {
        return say(command, message + "; see " + command + " --help", err, BAD_INPUT);
    }

    private static int say(String program, String message, PrintWriter err, int status) {
        err.println(program + ": " + Printable.of(message));
        err.flush();
        return status;
    }
}
