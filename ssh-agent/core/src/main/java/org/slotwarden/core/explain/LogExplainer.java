package org.slotwarden.core.explain;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InputStream;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slotwarden.core.condor.logs.CondorLogParser;
import org.slotwarden.core.condor.logs.JobStop;
import org.slotwarden.core.condor.logs.StopVerdict;

/** Applies the live agent's verdicts to the kills and hangs in a user-supplied log. Memory use does not grow with the log. */
public final class LogExplainer {
    private static final int MAX_HOSTS = 256;

    private LogExplainer() {}

    public static Explanation explain(InputStream log) throws IOException {
        Results results = new Results();
        // Least recently seen first, for eviction: a machine that has long been quiet has no report in progress.
        Map<String, HostLog> hosts = new LinkedHashMap<>(16, 0.75f, true);
        CondorLogParser condor = new CondorLogParser(stop -> add(stop, results), results::aside);
        LineReader lines = new LineReader(log);
        String host = "";
        boolean kernelLines = false;
        boolean inOthersMessage = false;
        long number = 0;
        for (String text; (text = lines.next()) != null; ) {
            number++;
            condor.accept(text, number);
            LogLine line = LogLine.parse(text);
            if (line == null || line.host() != null) inOthersMessage = line == null;
            // journalctl indents the continuation lines of a message.
            if (line == null || (inOthersMessage && text.startsWith("          "))) continue;
            if (line.host() != null) {
                host = line.host();
                kernelLines |= line.killer() == null;
            }
            hosts.computeIfAbsent(host, name -> new HostLog(name, results)).accept(line, number);
            if (hosts.size() > MAX_HOSTS)
                requireNonNull(hosts.remove(hosts.keySet().iterator().next())).finish();
        }
        hosts.values().forEach(HostLog::finish);
        condor.finish();
        return results.explanation(
                kernelLines ? LogNotes.NOTHING : condor.sawJobs() ? LogNotes.NOT_IN_CONDORS : LogNotes.NOT_A_LOG);
    }

    private static void add(JobStop stop, Results results) {
        LogPlace place = new LogPlace(stop.line(), requireNonNullElse(stop.host(), ""), stop.time(), 0);
        results.update(stop.key(), place.mark(StopVerdict.of(stop)));
    }
}
