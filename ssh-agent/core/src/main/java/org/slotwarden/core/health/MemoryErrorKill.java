package org.slotwarden.core.health;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slotwarden.core.finding.Evidence;
import org.slotwarden.core.oom.KernelRecord;
import org.slotwarden.core.run.Run;
import org.slotwarden.protocol.model.Finding;
import org.slotwarden.protocol.model.FindingKind;

/** A process that the kernel sent SIGBUS because a page of its memory had an error that the hardware could not correct. */
public record MemoryErrorKill(String process, int pid) {
    private static final Pattern LINE = Pattern.compile(
            "(?:Memory failure: 0x\\p{XDigit}+|MCE(?: 0x\\p{XDigit}+)?): (?:Killing|Sending SIGBUS to) (.{0,64}):(\\d{1,9}) due to hardware memory corruption.*");

    public static @Nullable MemoryErrorKill parse(KernelRecord record) {
        Matcher match = LINE.matcher(record.text());
        return match.matches()
                ? new MemoryErrorKill(KernelRecord.unescape(match.group(1)), Integer.parseInt(match.group(2)))
                : null;
    }

    public Finding finding(Run run) {
        return run.finding(
                        FindingKind.NODE_HARDWARE_KILL,
                        "The kernel sent SIGBUS to process " + pid + " (" + process + ") of " + run.name()
                                + ", because the node's memory is faulty. The job is not at fault.",
                        "Have the owner run the job again, and have the faulty module replaced.",
                        new Evidence().with("pid", pid).with("process", process).build())
                .withOwnerNote(run.subject()
                        + " got a bus error (signal 7) because of a hardware fault in the memory of the node that it ran on."
                        + " The job did nothing wrong, and needs no more memory. Please run it again as it is.");
    }
}
