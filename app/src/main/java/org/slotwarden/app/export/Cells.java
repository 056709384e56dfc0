package org.slotwarden.app.export;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.slotwarden.protocol.text.Printable;

/** Tables for spreadsheets. Text from a job is escaped, so that it cannot become a formula, line break or terminal command. */
public final class Cells {
    private Cells() {}

    /** @param rows of numbers, texts, and nulls for what is unknown */
    public static String csv(Stream<? extends List<?>> rows) {
        return write(CSVFormat.RFC4180, rows);
    }

    /** Tab-separated, for the clipboard. */
    public static String tabbed(Stream<? extends List<?>> rows) {
        return write(CSVFormat.TDF.builder().setRecordSeparator('\n').get(), rows);
    }

    private static String write(CSVFormat format, Stream<? extends List<?>> rows) {
        StringBuilder text = new StringBuilder();
        try (CSVPrinter printer = new CSVPrinter(text, format)) {
            for (Iterator<? extends List<?>> all = rows.iterator(); all.hasNext(); )
                printer.printRecord(
                        all.next().stream().map(cell -> cell instanceof String words ? escape(words) : cell));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Escapes formulas, also after each ";": where that is the list separator, a spreadsheet splits there despite quotes. */
    private static String escape(String text) {
        return Printable.of(text).replaceAll("(^|;)(?=[\\h\"]*[-=+@])", "$1'");
    }
}
