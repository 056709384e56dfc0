package org.slotwarden.core.condor.jobs;

import static java.util.stream.Collectors.joining;

import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.condor.JobClasses;
import org.slotwarden.core.sizing.PeakSums;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Sizes;

/** The attributes that Slotwarden needs from one job's ad, read from the queue or the history. */
public final class JobAd {
    /** Named as HTCondor names them, though their case does not matter. */
    public enum Attribute {
        ClusterId,
        ProcId,
        Owner,
        DAGNodeName,
        JobBatchName,
        JobDescription,
        Cmd,
        CondorVersion,
        JobStatus,
        NumJobStarts,
        QDate,
        JobCurrentStartDate,
        ExitCode,
        ExitBySignal,
        ExitSignal,
        RequestMemory,
        MemoryProvisioned,
        RequestCpus,
        CpusProvisioned,
        RemoteUserCpu,
        RemoteSysCpu,
        MemoryUsage,
        ResidentSetSize_RAW,
        ResidentSetSize,
        ImageSize,
        ImageSize_RAW,
        SlotwardenMemoryUsage,
        SlotwardenStartUsage,
        SlotwardenLimitUsage,
        DiskUsage_RAW,
        DiskUsage,
        TransferInputSizeMB,
        BlockReadKbytes,
        BlockWriteKbytes,
        LastRemoteWallClockTime,
        RemoteWallClockTime,
        CommittedTime,
        ServerTime,
        LastRemoteHost,
        HoldReason,
        HoldReasonCode,
        HoldReasonSubCode,
        LastHoldReason,
        LastHoldReasonCode,
        LastHoldReasonSubCode,
        RemoveReason
    }

    /** What to ask HTCondor's tools for. */
    public static final String ATTRIBUTES =
            Stream.of(Attribute.values()).map(Attribute::name).collect(joining(","));

    /** Stands for a value that is an expression. */
    static final Object EXPRESSION = new Object();

    final Map<Attribute, Object> values = new EnumMap<>(Attribute.class);

    public boolean has(Attribute attribute) {
        return values.containsKey(attribute);
    }

    public @Nullable String text(Attribute attribute) {
        return values.get(attribute) instanceof String text ? text : null;
    }

    public @Nullable Long number(Attribute attribute) {
        return values.get(attribute) instanceof Double number ? number.longValue() : null;
    }

    public boolean is(Attribute attribute, long number) {
        return values.get(attribute) instanceof Double value && value == (double) number;
    }

    boolean isTrue(Attribute attribute) {
        return Boolean.TRUE.equals(values.get(attribute));
    }

    /** The first positive attribute, divided by {@code unit} and rounded up; zero if none is positive. */
    long amount(int unit, Attribute... attributes) {
        for (Attribute attribute : attributes) {
            Object value = values.get(attribute);
            if (value == null || value.equals(EXPRESSION)) continue;
            if (!(value instanceof Double number) || number < 0 || number / unit > PeakSums.MAX_MIB)
                throw new BadInputException(
                        attribute + " is " + shown(value) + "; expected an amount or an expression");
            if (number > 0) return (long) Math.ceil(number / unit);
        }
        return 0;
    }

    private static String shown(Object value) {
        return value instanceof Double number ? Sizes.count(number.longValue()) : String.format("\"%.60s\"", value);
    }

    public @Nullable String name() {
        return JobClasses.name(attribute -> text(Attribute.valueOf(attribute)));
    }
}
