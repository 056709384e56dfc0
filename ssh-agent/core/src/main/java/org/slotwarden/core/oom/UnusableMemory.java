package org.slotwarden.core.oom;

import org.slotwarden.protocol.text.Sizes;

/** Free memory of a kind that the allocation which failed could not use. */
public record UnusableMemory(Kind kind, long bytes) {
    public enum Kind {
        CMA(
                "set aside for devices (CMA)",
                "If no device needs that much CMA memory, set less aside with the kernel's cma= parameter."),
        MOVABLE(
                "in the Movable zone",
                "The kernel's own data cannot go in the Movable zone. Make that smaller: see the kernel's movable_node and kernelcore= parameters, and how added memory is brought online."),
        HIGH("high memory", "A 32-bit kernel keeps its own data in low memory. Use a 64-bit kernel."),
        ABOVE_DMA(
                "above the addresses that a device can reach (the DMA zones)",
                "The report's call trace shows which driver asked for memory at low addresses. Look for a leak in it, or keep more of that memory free with vm.lowmem_reserve_ratio.");

        private final String words;
        final String remedy;

        Kind(String words, String remedy) {
            this.words = words;
            this.remedy = remedy;
        }
    }

    /** A sentence with a leading space. */
    String sentence() {
        return " The node had " + Sizes.mib(bytes)
                + " free of a kind that this allocation could not use: that memory is " + kind.words + ".";
    }
}
