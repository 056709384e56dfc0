package org.slotwarden.core.sample;

/**
 * The fields in the name of a job's Docker container. Only the starter and the node's administrator can name a container.
 *
 * @param slot the short name; "" on some nodes that have one slot
 */
public record JobContainer(String jobId, String slot, int starterPid) {}
