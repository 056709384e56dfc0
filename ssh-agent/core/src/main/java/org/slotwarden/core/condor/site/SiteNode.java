package org.slotwarden.core.condor.site;

import org.slotwarden.core.condor.CondorVersion;

/**
 * The facts about a node, besides policy and rules, that decide a job's outcome.
 *
 * @param handedOut the ratio of the memory that the startd hands out to the node's memory
 */
public record SiteNode(CondorVersion version, int cgroupVersion, boolean hasSwap, double handedOut) {}
