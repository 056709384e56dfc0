package org.slotwarden.core.condor;

/** Slotwarden's only file in HTCondor's configuration directory. */
public final class DropIn {
    public static final String NAME = "99-slotwarden.conf";
    public static final String CONFIG_DIRECTORY = "/etc/slotwarden";
    public static final String KNOBS_FILE = "htcondor.conf";
    public static final String HOLDS_FILE = "holds.conf";

    public static final String REMEDY =
            "See that the startd runs, and that HTCondor reads " + NAME + " after every file that sets its policy.";

    private DropIn() {}

    public static String text(String configDirectory, String runDirectory) {
        return """
                # Lets slotwarden-agent hold jobs with its own reason. This file never changes, so
                # configuration management can own it. It must be read after the site's startd policy.
                include ifexist : %s/%s
                include ifexist : %s/%s
                """.formatted(configDirectory, KNOBS_FILE, runDirectory, HOLDS_FILE);
    }
}
