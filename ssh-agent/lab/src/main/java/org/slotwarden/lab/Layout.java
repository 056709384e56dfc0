package org.slotwarden.lab;

/** The guest's kernel and cgroup hierarchy. */
public enum Layout {
    /** Linux 6.12, unified. */
    V2(""),
    /** Linux 6.1, hybrid: the memory controller is in v1. */
    V1("systemd.unified_cgroup_hierarchy=0 SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1");

    final String bootOptions;

    Layout(String bootOptions) {
        this.bootOptions = bootOptions;
    }

    public <T> T pick(T onV2, T onV1) {
        return this == V2 ? onV2 : onV1;
    }
}
