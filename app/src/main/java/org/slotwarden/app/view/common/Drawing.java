package org.slotwarden.app.view.common;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import javafx.geometry.VPos;
import javafx.scene.canvas.Canvas;
import javafx.scene.canvas.GraphicsContext;
import javafx.scene.layout.Background;
import javafx.scene.layout.Region;
import javafx.scene.paint.Color;
import javafx.scene.paint.Paint;
import javafx.scene.text.Font;

/** A canvas that fills its region, and takes its colours from the stylesheet's {@code .swatch} rules. */
public abstract class Drawing extends Region {
    protected static final Font SMALL = Font.font(11);

    private final Canvas canvas = new Canvas();
    private final Map<String, Region> swatches = new HashMap<>();

    protected Drawing(String... colours) {
        canvas.setManaged(false);
        getChildren().add(canvas);
        for (String colour : colours) {
            Region swatch = new Region();
            swatch.getStyleClass().addAll("swatch", colour);
            swatch.setManaged(false);
            swatch.backgroundProperty().addListener(observable -> requestLayout());
            swatches.put(colour, swatch);
            getChildren().add(swatch);
        }
        setFocusTraversable(true);
        focusedProperty().addListener(observable -> redraw());
    }

    protected abstract void draw(GraphicsContext pen);

    protected final Paint paint(String colour) {
        Background fill = requireNonNull(swatches.get(colour), colour).getBackground();
        return fill == null ? Color.TRANSPARENT : fill.getFills().get(0).getFill();
    }

    protected final void redraw() {
        GraphicsContext pen = canvas.getGraphicsContext2D();
        // Clearing the whole canvas also discards the drawing commands that queue up while it is hidden.
        pen.clearRect(0, 0, canvas.getWidth(), canvas.getHeight());
        pen.save();
        pen.setFont(SMALL);
        pen.setTextBaseline(VPos.CENTER);
        if (getWidth() > 0 && getHeight() > 0) draw(pen);
        pen.restore();
    }

    @Override
    protected final void layoutChildren() {
        canvas.setWidth(getWidth());
        canvas.setHeight(getHeight());
        redraw();
    }
}
