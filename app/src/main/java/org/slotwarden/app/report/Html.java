package org.slotwarden.app.report;

import java.util.List;
import java.util.Locale;
import org.slotwarden.app.capacity.Bars;
import org.slotwarden.protocol.text.Printable;

/** Sections as one page that has no script and loads nothing. */
final class Html {
    private static final String HEAD = """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            <style>
            body { font: 14px/1.45 sans-serif; color: #1f2328; background: #fff; max-width: 70em; margin: 2em auto; padding: 0 1em }
            h2 { font-size: 1.2em; margin: 1.6em 0 .4em }
            table { border-collapse: collapse }
            th, td { text-align: left; vertical-align: top; padding: .3em 1em .3em 0; border-bottom: 1px solid #d1d9e0 }
            svg { max-width: 100%; font-size: 12px }
            </style>
            """;
    private static final String PLAIN = "#afb8c1";
    private static final String STRONG = "#0969da";
    private static final int WIDTH = 720;
    private static final int COLUMN_HEIGHT = 120;

    private final StringBuilder html = new StringBuilder(HEAD);

    private Html() {}

    static String page(String title, String opening, List<Section> sections) {
        Html page = new Html();
        page.element("title", title).append("</head><body>\n");
        page.element("h1", title);
        page.element("p", opening);
        sections.forEach(page::section);
        return page.html.append("</body></html>\n").toString();
    }

    /** Text goes between tags only, never into an attribute. */
    private static String escape(String text) {
        return Printable.of(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }

    private StringBuilder element(String tag, String text) {
        return html.append("<" + tag + ">" + escape(text) + "</" + tag + ">\n");
    }

    private void section(Section section) {
        element("h2", section.heading());
        if (!section.text().isEmpty()) element("p", section.text());
        if (section.chart() != null && !section.chart().items().isEmpty()) chart(section.chart());
        if (section.rows().isEmpty()) return;
        html.append("<table>");
        row("th", section.header());
        section.rows().forEach(cells -> row("td", cells));
        html.append("</table>\n");
    }

    private void row(String tag, List<String> cells) {
        html.append("<tr>");
        cells.forEach(cell -> element(tag, cell));
        html.append("</tr>\n");
    }

    private void chart(Bars bars) {
        int height = bars.rows() ? 20 + 34 * bars.items().size() : 60 + COLUMN_HEIGHT;
        html.append("<svg role=\"img\" width=\"" + WIDTH + "\" viewBox=\"0 0 " + WIDTH + " " + height + "\">\n");
        box(PLAIN, 0, 3, 10, 10, bars.plain());
        text(14, 12, "start", bars.plain());
        box(STRONG, 110, 3, 10, 10, bars.strong());
        text(124, 12, "start", bars.strong());
        if (bars.rows()) rows(bars);
        else columns(bars);
        html.append("</svg>\n");
    }

    private void rows(Bars bars) {
        double unit = WIDTH / bars.scale();
        int y = 34;
        for (Bars.Item item : bars.items()) {
            text(0, y, "start", item.label());
            text(WIDTH, y, "end", item.text());
            box(PLAIN, item.strong() * unit, y + 5, item.plain() * unit, 12, bars.plain());
            box(STRONG, 0, y + 5, item.strong() * unit, 12, bars.strong());
            y += 34;
        }
    }

    private void columns(Bars bars) {
        List<Bars.Item> items = bars.items();
        int base = 40 + COLUMN_HEIGHT;
        double unit = COLUMN_HEIGHT / bars.scale();
        double step = (double) WIDTH / items.size();
        text(0, 34, "start", bars.top());
        box(PLAIN, 0, 39, WIDTH, 0.5, bars.top());
        for (int i = 0; i < items.size(); i++) {
            Bars.Item item = items.get(i);
            String tip = item.label() + ": " + item.text();
            box(STRONG, i * step, base - item.strong() * unit, step * 0.8, item.strong() * unit, tip);
            box(PLAIN, i * step, base - (item.strong() + item.plain()) * unit, step * 0.8, item.plain() * unit, tip);
        }
        text(0, base + 15, "start", items.get(0).label());
        text(WIDTH, base + 15, "end", items.get(items.size() - 1).label());
    }

    private void box(String colour, double x, double y, double width, double height, String tip) {
        if (width > 0 && height > 0)
            html.append(String.format(
                    Locale.ROOT,
                    "<rect fill=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"><title>%s</title></rect>\n",
                    colour,
                    x,
                    y,
                    width,
                    height,
                    escape(tip)));
    }

    private void text(int x, int y, String anchor, String words) {
        html.append(
                "<text x=\"" + x + "\" y=\"" + y + "\" text-anchor=\"" + anchor + "\">" + escape(words) + "</text>\n");
    }
}
