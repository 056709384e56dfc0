package org.slotwarden.core.kernel;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slotwarden.core.sample.DockerCgroups;
import org.slotwarden.core.sample.JobContainer;
import org.slotwarden.core.sample.SlotCgroup;
import org.slotwarden.core.sample.SlotNaming;

/** Caches Docker's names for its containers. Callers query Docker elsewhere, since Docker may hang. Thread-safe. */
public final class ContainerNames {
    private final SlotNaming naming;
    private Map<String, JobContainer> jobs = Map.of();
    private Set<String> answeredFor = Set.of();
    private Set<String> present = Set.of();

    ContainerNames(SlotNaming naming) {
        this.naming = naming;
    }

    /** The ids of all containers that have a cgroup, if Docker has yet to be asked about at least one; otherwise empty. */
    public synchronized Set<String> toAskAbout() {
        for (String id : present) if (!jobs.containsKey(id) && !answeredFor.contains(id)) return present;
        return Set.of();
    }

    /**
     * Records Docker's answer.
     *
     * @param listing an id and a name on each line, for all of the batch system's containers
     * @param askedAbout the result of {@link #toAskAbout()} before the query. Ids missing from the listing belong to no job
     */
    public synchronized void listed(String listing, Set<String> askedAbout) {
        Map<String, JobContainer> named = new HashMap<>();
        listing.lines().map(line -> line.split(" ", 2)).forEach(words -> {
            JobContainer container = words.length == 2 ? naming.container(words[1]) : null;
            if (container != null) named.put(words[0], container);
        });
        jobs = named;
        answeredFor = askedAbout;
    }

    /** Returns the cgroups that are known to be jobs' containers, with their names filled in. */
    synchronized List<SlotCgroup> ofJobs(List<SlotCgroup> cgroups) {
        Set<String> ids = new HashSet<>();
        List<SlotCgroup> named = new ArrayList<>();
        for (SlotCgroup cgroup : cgroups) {
            String id = requireNonNull(DockerCgroups.idOf(cgroup.path()));
            ids.add(id);
            JobContainer container = jobs.get(id);
            if (container != null) named.add(new SlotCgroup(cgroup.path(), cgroup.inode(), container));
        }
        present = ids;
        return named;
    }
}
