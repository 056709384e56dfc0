package org.slotwarden.app.view.common;

import static java.util.Objects.requireNonNullElse;

import org.slotwarden.protocol.model.Fix;

/** A button on a card. It is a value, so that a card can be compared with the one on show. */
public sealed interface Offer {
    String label();

    /** Whether it takes an administrator's rights on a connected node. */
    default boolean changes() {
        return true;
    }

    record Fixing(String node, Fix fix) implements Offer {
        @Override
        public String label() {
            return requireNonNullElse(fix.label(), fix.action()) + "…";
        }
    }

    record HeldList(String node) implements Offer {
        @Override
        public String label() {
            return "Held jobs…";
        }
    }

    record Acknowledging(String node, long incident) implements Offer {
        @Override
        public String label() {
            return "Acknowledge…";
        }
    }

    record OwnerNote(String text) implements Offer {
        @Override
        public String label() {
            return "Copy note for the owner";
        }

        @Override
        public boolean changes() {
            return false;
        }
    }
}
