package org.slotwarden.app.view.act;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javafx.scene.input.Clipboard;
import javafx.scene.input.DataFormat;
import javafx.stage.Window;
import org.slotwarden.app.fleet.Workspace;
import org.slotwarden.app.view.common.Offer;
import org.slotwarden.protocol.model.Fix;
import org.slotwarden.protocol.text.Printable;
import org.slotwarden.protocol.wire.Request;

/** Carries out what the cards of the detail pane offer. */
public record IncidentActions(Workspace workspace, Window owner, Consumer<String> status) {
    public void take(Offer offer) {
        if (offer instanceof Offer.Fixing fixing) fix(List.of(fixing.node()), fixing.fix());
        else if (offer instanceof Offer.HeldList held) new HeldJobsDialog(workspace, owner, held.node(), status).show();
        else if (offer instanceof Offer.Acknowledging seen) acknowledge(seen);
        else if (offer instanceof Offer.OwnerNote note) {
            Clipboard.getSystemClipboard().setContent(Map.of(DataFormat.PLAIN_TEXT, Printable.of(note.text())));
            status.accept("Copied: " + note.text());
        }
    }

    public void fix(List<String> nodes, Fix fix) {
        if (!nodes.isEmpty()) new FixDialog(workspace, owner, nodes, fix, status).show();
    }

    private void acknowledge(Offer.Acknowledging seen) {
        Asking.show(
                owner,
                "Acknowledge",
                "Acknowledge incident " + seen.incident() + " on " + seen.node() + "?",
                "It stays open until its cause has gone.",
                "A note for other operators",
                "",
                note -> Nodes.toChange(workspace, seen.node())
                        .thenCompose(link -> link.tell(
                                id -> new Request.Acknowledge(id, seen.incident(), note, workspace.operator()))),
                () -> status.accept("Acknowledged incident " + seen.incident() + " on " + seen.node() + "."));
    }
}
