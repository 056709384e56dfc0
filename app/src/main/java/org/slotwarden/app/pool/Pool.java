package org.slotwarden.app.pool;

import org.slotwarden.app.ssh.Target;

/**
 * A pool whose collector names the nodes.
 *
 * @param host where condor_status is run: any host of the pool
 * @param nodes how to log in to the nodes
 */
public record Pool(Target host, Target nodes) {
    /** The nodes use the same login user as {@code host}, unless {@code defaults} names a user. */
    public static Pool through(Target host, Target defaults) {
        return new Pool(host, defaults.at("", "", defaults.user().isEmpty() ? host.user() : null, null, null));
    }
}
