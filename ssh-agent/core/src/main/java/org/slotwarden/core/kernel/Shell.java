package org.slotwarden.core.kernel;

import org.slotwarden.core.sample.SlotCgroup;

/**
 * The cgroup of a shell in a slot's job, from condor_ssh_to_job or an interactive job. HTCondor gives this cgroup its own limit.
 *
 * @param beside whether the shell's cgroup lies outside the slot's, so that the slot's counters, freezer and limit do not cover
 *     the shell
 */
public record Shell(SlotCgroup cgroup, boolean beside) {}
