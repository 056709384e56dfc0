package org.slotwarden.protocol.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One process of a job. Its name is whatever the job chose.
 *
 * @param state the kernel's letter; "D" if any of its threads is in D
 * @param cgroup the sub-cgroup below the slot's that holds it, or "" for the slot's own
 * @param threads a bounded selection of its {@code threadCount} threads, those in D first
 */
public record ProcessReport(
        int pid,
        int parentPid,
        String name,
        String state,
        @Nullable String waitChannel,
        @Nullable Long residentBytes,
        String cgroup,
        int threadCount,
        List<ThreadReport> threads) {}
