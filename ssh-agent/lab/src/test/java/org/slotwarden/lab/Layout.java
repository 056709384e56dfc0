package org.slotwarden.lab;

/** The guest's HTCondor, kernel and cgroup hierarchy. */
public enum Layout {
    /** HTCondor 23.9.6, with cgroup v2. */
    V2("trixie", "6.12", ""),
    /** The same in the hybrid layout, where the memory controller is in v1. */
    V1("trixie", "6.1", "systemd.unified_cgroup_hierarchy=0 SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1"),
    /** V2 with a second NUMA node, of 512 MiB. */
    NUMA("trixie", "6.12", ""),
    /** HTCondor 25 and Apptainer, with cgroup v2. */
    NEXT("forky", "7", ""),
    /** V2 with pressure stall information off, as Enterprise Linux boots. */
    NO_PSI("trixie", "6.12", "psi=0"),
    /** Like that of early EL9, this kernel has cgroup v2 and no memory.reclaim. */
    NO_RECLAIM("trixie", "5.10", ""),
    /** V2 with Debian's SELinux policy loaded. It starts permissive. */
    SELINUX("trixie", "6.12", "security=selinux");

    final String suite;
    final String kernel;
    final String bootOptions;

    Layout(String suite, String kernel, String bootOptions) {
        this.suite = suite;
        this.kernel = kernel;
        this.bootOptions = bootOptions;
    }

    /** Chooses by the version of the memory controller. */
    public <T> T pick(T onV2, T onV1) {
        return this == V1 ? onV1 : onV2;
    }
}
