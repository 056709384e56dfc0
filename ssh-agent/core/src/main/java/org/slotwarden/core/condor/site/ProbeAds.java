package org.slotwarden.core.condor.site;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.slotwarden.core.policy.HoldCode;
import org.slotwarden.protocol.wire.Wire;

/** Synthetic ads for testing a site's rules. Each merges a job ad and a slot ad, so that both MY and TARGET resolve. */
public final class ProbeAds {
    /** What the ordinary job requests, with one core. */
    public static final long REQUEST_MIB = 2048;

    private ProbeAds() {}

    /** An ordinary job in its first run. */
    static ObjectNode running(long ranSeconds, long nowSeconds) {
        ObjectNode ad = Wire.JSON
                .createObjectNode()
                .put("TARGET", expression("MY"))
                .put("JobStatus", 2)
                .put("JobUniverse", 5)
                .put("State", "Claimed")
                .put("Activity", "Busy")
                .put("DiskUsage", 1)
                .put("RequestDisk", 1 << 20)
                .put("Disk", 1 << 20);
        put(ad, REQUEST_MIB, "RequestMemory", "MemoryProvisioned", "Memory");
        put(ad, 1, "RequestCpus", "CpusProvisioned", "Cpus", "NumJobStarts", "JobRunCount", "NumShadowStarts");
        put(ad, 0, "RemoteWallClockTime", "RemoteSysCpu", "NumHolds", "NumSystemHolds", "CumulativeSuspensionTime");
        put(ad, ranSeconds, "RemoteUserCpu", "TotalJobRunTime");
        put(
                ad,
                nowSeconds - ranSeconds,
                "QDate",
                "JobStart",
                "JobStartDate",
                "JobCurrentStartDate",
                "JobCurrentStartExecutingDate",
                "ShadowBday",
                "EnteredCurrentStatus",
                "EnteredCurrentState",
                "EnteredCurrentActivity");
        return ad;
    }

    /** A copy of the ad in which the job uses just over this percentage of its request. */
    static ObjectNode using(ObjectNode job, long requestMiB, int percent) {
        ObjectNode ad = job.deepCopy();
        long kib = Math.round(requestMiB * 1024 * (percent + 0.1) / 100);
        put(ad, kib, "ResidentSetSize", "ProportionalSetSizeKb", "ImageSize");
        // Only the schedd has the _RAW attributes, and a running job's rules are evaluated by the shadow.
        if (ad.path("JobStatus").asInt() != 2) put(ad, kib, "ResidentSetSize_RAW", "ImageSize_RAW");
        put(ad, (kib + 1023) / 1024, "MemoryUsage");
        return ad;
    }

    /** The ordinary job some time after a memory hold. Its last measured use is under its request, as for a fast-growing job. */
    static ObjectNode held(HoldCode code, long heldSeconds, long nowSeconds) {
        boolean kernel = code == HoldCode.OUT_OF_MEMORY;
        ObjectNode ad = using(running(60, nowSeconds - heldSeconds).put("JobStatus", 5), REQUEST_MIB, 90)
                .put("NumHolds", 1)
                .put("EnteredCurrentStatus", nowSeconds - heldSeconds)
                .put("HoldReasonCode", kernel ? 34 : 21)
                .put("HoldReasonSubCode", kernel ? 102 : Integer.parseInt(code.label()))
                .put(
                        "HoldReason",
                        kernel
                                ? "Job has gone over cgroup memory limit of " + REQUEST_MIB + " megabytes."
                                : "Used 2,049 MiB of its own memory (page cache not counted); the limit is 2,048 MiB.");
        ad.putObject("NumHoldsByReason").put(kernel ? "JobOutOfResources" : "StartdHeldJob", 1);
        return ad;
    }

    /** ClassAd names are case-insensitive, so other spellings of each name are removed first. */
    private static void put(ObjectNode ad, long value, String... names) {
        for (String name : names) {
            ad.properties().removeIf(attribute -> attribute.getKey().equalsIgnoreCase(name));
            ad.put(name, value);
        }
    }

    /** Encodes an expression as HTCondor's JSON does. */
    static String expression(String text) {
        return "/Expr(" + text + ")/";
    }
}
