package org.slotwarden.app.view.editor;

import static org.slotwarden.protocol.text.Sizes.GIB;

import javafx.scene.canvas.GraphicsContext;
import javafx.scene.text.TextAlignment;
import org.slotwarden.app.view.common.Drawing;
import org.slotwarden.core.policy.LimitBase;
import org.slotwarden.core.policy.Mode;
import org.slotwarden.core.policy.Policy;
import org.slotwarden.core.policy.Terms;
import org.slotwarden.protocol.model.Limit;
import org.slotwarden.protocol.text.Sizes;

/** What happens to a job of one core and 2 GiB that keeps growing. It is a sketch: time is not to scale. */
final class GrowthPicture extends Drawing {
    private static final long PROVISIONED_BYTES = 2 * GIB;
    private static final double LEFT = 8;
    private static final double TOP = 22;
    private static final double BOTTOM = 20;
    /** Where the job reaches its limit, as shares of the width and the height. */
    private static final double CROSSING_X = 0.5;

    private static final double LIMIT_Y = 0.52;

    private Terms terms = terms(Policy.DEFAULT);

    GrowthPicture() {
        super("private", "cache", "text", "hint", "grid", "critical", "warning-soft");
        setId("picture");
        setPrefHeight(250);
        setFocusTraversable(false);
    }

    private static Terms terms(Policy policy) {
        return policy.rule().terms(PROVISIONED_BYTES, new Limit(PROVISIONED_BYTES), 1);
    }

    /** Draws the policy's effect, and returns a caption that describes it. */
    String show(Policy policy) {
        terms = terms(policy);
        redraw();
        String words = (policy.rule().base() == LimitBase.HTCONDOR
                        ? "A job that HTCondor limits to 2 GiB"
                        : "A job with one core and 2 GiB")
                + " has a limit of " + Sizes.mib(terms.limitBytes())
                + (terms.countsSwap() ? ", swap included. " : ", besides swap. ")
                + switch (terms.mode()) {
                    case OBSERVE ->
                        "Passing it is only recorded. HTCondor's own limit applies, if it has one, and counts page cache.";
                    case SOFT ->
                        "It may pass that while the node has room. When the node runs short, the job furthest over is held. Page cache never counts.";
                    case HARD ->
                        (terms.graceSeconds() == 0
                                        ? "When it passes that"
                                        : "After " + Sizes.duration(terms.graceSeconds() * 1000L) + " over that")
                                + " it is held" + (terms.countsSwap() ? "" : ", or paged out if it may swap")
                                + ". Page cache never counts.";
                };
        setAccessibleText(words);
        return words;
    }

    @Override
    protected void draw(GraphicsContext pen) {
        double end = switch (terms.mode()) {
            case OBSERVE -> 1;
            case SOFT -> 0.82;
            case HARD -> terms.graceSeconds() == 0 ? CROSSING_X : 0.68;
        };
        double top = end * LIMIT_Y / CROSSING_X * (end > CROSSING_X ? 1 - (end - CROSSING_X) / 2 : 1);
        if (end > CROSSING_X && terms.mode() != Mode.OBSERVE) {
            pen.setFill(paint("warning-soft"));
            pen.fillRect(x(CROSSING_X), y(1), x(end) - x(CROSSING_X), y(0) - y(1));
            label(
                    pen,
                    terms.mode() == Mode.SOFT ? "node has room" : "grace",
                    x((CROSSING_X + end) / 2),
                    y(0.96),
                    TextAlignment.CENTER,
                    "text");
        }
        double[] xs = {x(0), x(CROSSING_X), x(end), x(end), x(0)};
        pen.setFill(paint("cache"));
        if (terms.mode() != Mode.OBSERVE)
            pen.fillPolygon(xs, new double[] {y(0.1), y(LIMIT_Y + 0.2), y(top + 0.2), y(0), y(0)}, xs.length);
        pen.setFill(paint("private"));
        pen.fillPolygon(xs, new double[] {y(0), y(LIMIT_Y), y(top), y(0), y(0)}, xs.length);
        level(pen, LIMIT_Y, "limit " + Sizes.mib(terms.limitBytes()), -8, "text");
        double provisioned = LIMIT_Y * PROVISIONED_BYTES / terms.limitBytes();
        if (terms.limitBytes() > PROVISIONED_BYTES) {
            pen.setLineDashes(4);
            level(pen, provisioned, "", 0, "hint");
            pen.setLineDashes();
            if (terms.mode() == Mode.HARD)
                label(pen, "provisioned", x(1), y(provisioned) + 9, TextAlignment.RIGHT, "hint");
        }
        boolean held = terms.mode() != Mode.OBSERVE;
        double mark = x(held ? end : CROSSING_X);
        pen.setStroke(paint(held ? "critical" : "hint"));
        pen.setLineWidth(2);
        pen.strokeLine(mark, y(0), mark, y(1));
        label(
                pen,
                !held ? "○ recorded" : terms.mode() == Mode.SOFT ? "● node short: held" : "● held",
                mark,
                TOP / 2,
                TextAlignment.CENTER,
                held ? "critical" : "text");
        label(pen, "time →", x(1), getHeight() - BOTTOM / 2, TextAlignment.RIGHT, "hint");
        key(pen, LEFT, "private", "its own memory");
        if (held) key(pen, LEFT + 115, "cache", "page cache");
    }

    private void level(GraphicsContext pen, double share, String text, double offset, String colour) {
        pen.setStroke(paint(colour));
        pen.strokeLine(x(0), y(share), x(1), y(share));
        label(pen, text, x(0), y(share) + offset, TextAlignment.LEFT, colour);
    }

    private void key(GraphicsContext pen, double x, String colour, String text) {
        pen.setFill(paint(colour));
        pen.fillRect(x, getHeight() - BOTTOM / 2 - 5, 10, 10);
        label(pen, text, x + 14, getHeight() - BOTTOM / 2, TextAlignment.LEFT, "hint");
    }

    private void label(GraphicsContext pen, String text, double x, double y, TextAlignment alignment, String colour) {
        pen.setFill(paint(colour));
        pen.setTextAlign(alignment);
        pen.fillText(text, x, y);
    }

    private double x(double share) {
        return LEFT + share * (getWidth() - 2 * LEFT);
    }

    private double y(double share) {
        return Math.round(TOP + (1 - share) * (getHeight() - TOP - BOTTOM)) + 0.5;
    }
}
