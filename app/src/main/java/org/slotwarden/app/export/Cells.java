package org.slotwarden.app.export;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.slotwarden.protocol.text.Printable;

/** Tables for spreadsheets. Text that a job chose stays text: it is never a formula, a line break or a terminal's command. */
public final class Cells {
    private Cells() {}

    /** @param rows of numbers, texts, and nulls for what is unknown */
    public static String csv(Stream<? extends List<?>> rows) {
        return write(CSVFormat.RFC4180, rows);
    }

    /** As the clipboard carries a table. */
    public static String tabbed(Stream<? extends List<?>> rows) {
        return write(CSVFormat.TDF.builder().setRecordSeparator('\n').get(), rows);
    }

    private static String write(CSVFormat format, Stream<? extends List<?>> rows) {
        StringBuilder text = new StringBuilder();
        try (CSVPrinter printer = new CSVPrinter(text, format)) {
            for (Iterator<? extends List<?>> all = rows.iterator(); all.hasNext(); )
                printer.printRecord(
                        all.next().stream().map(cell -> cell instanceof String words ? inert(words) : cell));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Where the list separator is a semicolon, a spreadsheet starts a cell after each one, whatever the quotes say. */
    private static String inert(String text) {
        return Printable.of(text).replaceAll("(^|;)(?=[\\h\"]*[-=+@])", "$1'");
    }
}
