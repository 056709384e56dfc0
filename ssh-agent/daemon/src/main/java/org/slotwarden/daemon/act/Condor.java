package org.slotwarden.daemon.act;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.EndFlag;
import org.slotwarden.core.condor.StartdAds;

/** The local HTCondor. Every call may block for seconds, and gives up after a time. */
public interface Condor {
    StartdAds ads() throws IOException;

    /** The values of those knobs that are set, as the startd would read them from its files. */
    Map<String, String> configured(List<String> knobs) throws IOException;

    /** Puts our one static file into HTCondor's configuration directory, unless it is there. */
    void install() throws IOException;

    /** Sets HTCondor's CGROUP_IGNORE_CACHE_MEMORY for new jobs; null leaves it to the site. */
    void setIgnoreCacheMemory(@Nullable Boolean value) throws IOException;

    /** Has the startd end exactly these runs. Nothing is reconfigured unless the configuration is sound. */
    void flag(List<EndFlag> flags) throws IOException;

    /** Throws, with the reason, unless both the files and the running startd have these flags. */
    void verify(List<EndFlag> flags) throws IOException;

    /** Takes our expressions out of the startd, if they are in. */
    void withdraw() throws IOException;
}
