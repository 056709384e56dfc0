package org.slotwarden.core.condor;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;

/** A ClassAd expression that is true for one GlobalJobId. */
public final class JobMatch {
    private JobMatch() {}

    /** The id is untrusted: the submit host chose it. Config strings have no escapes, but a regexp can encode any byte. */
    public static String of(String attribute, String id) {
        if (id.matches("[A-Za-z0-9@#._:+-]+")) return attribute + " =?= \"" + id + "\"";
        return "regexp(\"^" + HexFormat.of().withPrefix("\\x").formatHex(id.getBytes(UTF_8)) + "\\z\", " + attribute
                + ") =?= true";
    }
}
