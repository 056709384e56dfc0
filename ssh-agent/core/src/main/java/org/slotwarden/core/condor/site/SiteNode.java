package org.slotwarden.core.condor.site;

import org.slotwarden.core.condor.CondorVersion;

/**
 * What else about a node decides a job's outcome.
 *
 * @param handedOut the memory that the startd hands out, over what the node has
 */
public record SiteNode(CondorVersion version, int cgroupVersion, boolean hasSwap, double handedOut) {}
