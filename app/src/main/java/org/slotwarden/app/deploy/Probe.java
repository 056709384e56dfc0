package org.slotwarden.app.deploy;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slotwarden.app.ssh.Connection;
import org.slotwarden.app.ssh.Output;

/**
 * What deployment needs to know about a node. No text from the node is ever put into a command.
 *
 * @param glibcMinor 0 if the node has no glibc
 * @param cached the ids of our archives in the user's cache
 */
record Probe(String processor, int glibcMinor, boolean root, boolean java, Set<String> tools, Set<String> cached) {
    /** Shell code that sets $c to Slotwarden's directory in the user's cache. */
    static final String CACHE = "c=${XDG_CACHE_HOME:-$HOME/.cache}/slotwarden; ";

    /** Shell code that sets $j to the home of Java 17 or newer, or to the empty string. */
    static final String JAVA =
            "j=; p=$(readlink -f \"$(command -v java)\"); for h in \"$JAVA_HOME\" \"${p%/bin/java}\" /usr/lib/jvm/*; do "
                    + "if [ -x \"$h/bin/java\" ] && grep -qsE \"^JAVA_VERSION=.(1[7-9]|[2-9][0-9])\" \"$h/release\"; then j=$h; break; fi; done; ";

    private static final String MARK = "slotwarden-";

    static Probe of(Connection node) throws IOException {
        Map<String, Set<String>> facts = new HashMap<>();
        Output.of(
                        node.exec(
                                Output.inSh(
                                        CACHE + JAVA + "say() { echo \"" + MARK
                                                + "$*\"; }; echo; say processor $(uname -m); say libc $(getconf GNU_LIBC_VERSION); say uid $(id -u); "
                                                + "[ -z \"$j\" ] || say java yes; for t in apt-get dnf; do command -v $t >/dev/null && say tool $t; done; for d in \"$c\"/*; do say cached \"${d##*/}\"; done")),
                        60)
                .orThrow("looking at the node")
                .text()
                .lines()
                .filter(line -> line.startsWith(MARK))
                .map(line -> line.substring(MARK.length()).split(" ", 2))
                .filter(words -> words.length == 2)
                .forEach(words ->
                        facts.computeIfAbsent(words[0], name -> new HashSet<>()).add(words[1]));
        Function<String, Set<String>> all = name -> facts.getOrDefault(name, Set.of());
        Matcher glibc = Pattern.compile("glibc 2\\.(\\d{1,3})").matcher(String.join(" ", all.apply("libc")));
        return new Probe(
                String.join(" ", all.apply("processor")),
                glibc.find() ? Integer.parseInt(glibc.group(1)) : 0,
                all.apply("uid").contains("0"),
                facts.containsKey("java"),
                all.apply("tool"),
                all.apply("cached"));
    }
}
