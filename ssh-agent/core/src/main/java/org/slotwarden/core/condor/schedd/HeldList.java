package org.slotwarden.core.condor.schedd;

import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.slotwarden.protocol.model.HeldGroup;

/** A schedd's held jobs, grouped by owner and reason. Uses eight bytes per job. */
public final class HeldList {
    public static final int MAX_JOBS = 500_000;
    private static final int MAX_GROUPS = 2000;
    private static final int MAX_REASONS_PER_OWNER = 20;
    private static final String OTHER_REASONS = "Various other reasons";
    /** What differs between jobs that were held for one reason: the slot and host, and any numbers. */
    private static final Pattern INCIDENTAL = Pattern.compile("(?<!\\S)[^\\s@]*+@\\S*+|<[^<>]*+>|\\d++");

    private static final class Group {
        final HeldJob example;
        long[] ids = new long[4];
        int size;

        Group(HeldJob example) {
            this.example = example;
        }
    }

    private final Map<String, Group> groups = new HashMap<>();
    private final Map<String, Integer> reasonsByOwner = new HashMap<>();
    private long latestSeconds;
    private int jobs;

    public void add(HeldJob job) {
        if (jobs++ >= MAX_JOBS) return;
        String key = job.owner() + "\n" + job.code() + "\n"
                + INCIDENTAL.matcher(job.reason()).replaceAll("#");
        HeldJob example = job;
        if (!groups.containsKey(key) && reasonsByOwner.merge(job.owner(), 1, Integer::sum) > MAX_REASONS_PER_OWNER) {
            key = job.owner() + "\n" + job.code();
            example = new HeldJob(
                    job.cluster(), job.process(), job.owner(), job.code(), OTHER_REASONS, job.sinceSeconds());
        }
        Group group = groups.get(key);
        if (group == null && groups.size() == MAX_GROUPS) return;
        if (group == null) {
            group = new Group(example);
            groups.put(key, group);
        }
        if (group.size == group.ids.length) group.ids = Arrays.copyOf(group.ids, group.size * 3 / 2);
        group.ids[group.size++] = (long) job.cluster() << 32 | job.process();
        latestSeconds = Math.max(latestSeconds, job.sinceSeconds());
    }

    /** Maps each group to its jobs, largest group first. */
    public Map<HeldGroup, HeldJobs> groups(long listedMillis) {
        String listingId = Long.toString(listedMillis, Character.MAX_RADIX);
        Map<HeldGroup, HeldJobs> all = new LinkedHashMap<>();
        groups.values().stream()
                .sorted(Comparator.comparingInt((Group group) -> -group.size).thenComparingLong(group -> group.ids[0]))
                .forEach(group -> all.put(
                        new HeldGroup(
                                listingId + "-" + all.size(),
                                group.example.owner(),
                                group.example.code(),
                                group.example.reason(),
                                group.size),
                        HeldJobs.of(
                                Arrays.copyOf(group.ids, group.size), Math.min(latestSeconds, listedMillis / 1000))));
        return all;
    }
}
