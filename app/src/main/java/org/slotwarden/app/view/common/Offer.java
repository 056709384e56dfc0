package org.slotwarden.app.view.common;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slotwarden.app.incident.FeedEntry;
import org.slotwarden.app.incident.Remedy;
import org.slotwarden.app.incident.Silences;
import org.slotwarden.protocol.model.Fix;

/** A button or link on a card. Offers are values, so that a new card can be compared with the displayed one. */
public sealed interface Offer {
    String label();

    /** Whether the offer needs administrator rights on a connected node. */
    default boolean changes() {
        return this instanceof Fixing || this instanceof HeldList || this instanceof Acknowledging;
    }

    record Fixing(List<String> nodes, Fix fix) implements Offer {
        @Override
        public String label() {
            return requireNonNullElse(fix.label(), fix.action())
                    + (nodes.size() > 1 ? " (all " + nodes.size() + " nodes)…" : "…");
        }
    }

    record FindingSimilar(Remedy remedy) implements Offer {
        @Override
        public String label() {
            return "Find similar nodes…";
        }
    }

    record HeldList(String node) implements Offer {
        @Override
        public String label() {
            return "Held jobs…";
        }
    }

    /** An incident, identified by its node and its number on that node. */
    record Numbered(String node, long incident) {}

    /**
     * @param title names the incident, since a node can have several
     * @param again whether the incident is already acknowledged, so that the offer only adds a note
     */
    record Acknowledging(String title, List<Numbered> incidents, boolean again) implements Offer {
        @Override
        public String label() {
            if (again) return "Add a note…";
            return incidents.size() == 1 ? "Acknowledge…" : "Acknowledge all " + incidents.size() + "…";
        }
    }

    /** Leads to the nodes or jobs that a filter shows. */
    record Filtering(String label, String filter) implements Offer {}

    record OpeningRollouts() implements Offer {
        @Override
        public String label() {
            return "Open the rollout";
        }
    }

    record OwnerNote(String text) implements Offer {
        @Override
        public String label() {
            return "Copy note for the owner";
        }
    }

    record Silencing(Silences.Scope scope, boolean on) implements Offer {
        @Override
        public String label() {
            return on ? "Silence…" : "End the silence";
        }
    }

    record Opening(FeedEntry.Id entry) implements Offer {
        @Override
        public String label() {
            return "Open incident";
        }
    }

    /** @param atMillis null for now */
    record Revealing(
            String node, @Nullable String runId, @Nullable Long atMillis) implements Offer {
        @Override
        public String label() {
            return atMillis == null ? "Go to node" : "Node at that time";
        }
    }

    record Installing(List<String> nodes, boolean upgrade) implements Offer {
        @Override
        public String label() {
            return (upgrade ? "Upgrade" : "Install")
                    + (nodes.size() == 1 ? " the agent…" : " on all " + nodes.size() + "…");
        }
    }

    record BringingJava(List<String> nodes) implements Offer {
        @Override
        public String label() {
            return "Look with our own Java…";
        }
    }

    record Reconnecting(String node) implements Offer {
        @Override
        public String label() {
            return "Reconnect now";
        }
    }

    /** Copies everything in the detail pane. */
    record CopyingMarkdown() implements Offer {
        @Override
        public String label() {
            return "Copy as Markdown";
        }
    }
}
