package org.slotwarden.app.hosts;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.slotwarden.protocol.text.BadInputException;

/**
 * A spreadsheet's export, recognised by its header row.
 *
 * @param headerIndex the header's line index; a title may come before the header
 * @param groupColumn -1 for none
 */
record Spreadsheet(int headerIndex, char separator, int hostColumn, int groupColumn) {
    /** In order of preference. */
    private static final List<String> HOST_HEADERS = List.of(
            "fqdn",
            "hostname",
            "hostnames",
            "host",
            "hosts",
            "dnsname",
            "machine",
            "machinename",
            "nodename",
            "node",
            "nodes",
            "servername",
            "server",
            "name");

    private static final List<String> GROUP_HEADERS = List.of("group", "hostgroup", "rack");
    private static final int HEADER_WITHIN_LINES = 30;
    /** A line that clearly names a host, and so must not be skipped as a title. */
    private static final Pattern HOST_LINE = Pattern.compile("[\\w.@-]*[a-zA-Z][\\w.-]*[\\d.\\[][^\\h,;]*([\\h,;].*)?");

    static Optional<Spreadsheet> find(List<String> lines) {
        for (int i = 0; i < Math.min(lines.size(), HEADER_WITHIN_LINES); i++) {
            if (Lines.withoutComment(lines.get(i)).isEmpty() && !lines.get(i).matches("[#;][,;\t].*|;\\S.*")) continue;
            // An inventory's section can be called [nodes].
            if (lines.get(i).strip().startsWith("[")) break;
            int index = i;
            Optional<Spreadsheet> found = Stream.of(',', ';', '\t')
                    .flatMap(separator -> at(index, lines.get(index), separator).stream())
                    .min(Comparator.comparingInt(
                            sheet -> -cells(lines.get(index), sheet.separator).size()));
            if (found.isPresent() || HOST_LINE.matcher(lines.get(i).strip()).matches()) return found;
        }
        return Optional.empty();
    }

    private static Optional<Spreadsheet> at(int index, String line, char separator) {
        List<String> cells = cells(line, separator);
        int host = column(cells, HOST_HEADERS);
        return host < 0
                ? Optional.empty()
                : Optional.of(new Spreadsheet(index, separator, host, column(cells, GROUP_HEADERS)));
    }

    private static List<String> cells(String line, char separator) {
        try (CSVParser parser = CSVParser.parse(line, format(separator))) {
            return parser.stream()
                    .flatMap(CSVRecord::stream)
                    .map(cell -> cell.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\d]", ""))
                    .toList();
        } catch (IOException | UncheckedIOException notThisSeparator) {
            return List.of();
        }
    }

    private static int column(List<String> cells, List<String> names) {
        return names.stream()
                .mapToInt(cells::indexOf)
                .filter(index -> index >= 0)
                .findFirst()
                .orElse(-1);
    }

    private static CSVFormat format(char separator) {
        return CSVFormat.DEFAULT
                .builder()
                .setDelimiter(separator)
                .setIgnoreSurroundingSpaces(separator != '\t')
                .setIgnoreEmptyLines(false)
                .get();
    }

    void read(List<String> text, Lines lines) {
        long line = headerIndex + 1L;
        try (CSVParser parser =
                CSVParser.parse(String.join("\n", text.subList(headerIndex, text.size())) + "\n", format(separator))) {
            List<String> header = null;
            for (CSVRecord row : parser) {
                // Sheets that were pasted together repeat their header.
                if (header == null) header = row.toList();
                else if (!row.toList().equals(header) && !row.get(0).strip().startsWith("#"))
                    lines.at(line, () -> take(row, lines));
                line = headerIndex + parser.getCurrentLineNumber() + 1;
            }
        } catch (IOException | UncheckedIOException e) {
            throw lines.error(line, "a quote is not closed, or has text after it");
        }
    }

    private void take(CSVRecord row, Lines lines) {
        if (row.size() <= hostColumn) {
            if (row.stream().allMatch(String::isBlank)) return;
            throw new BadInputException(
                    Lines.quoted(String.join("" + separator, row.toList())) + " ends before the column of hosts");
        }
        String group = groupColumn >= 0 && groupColumn < row.size()
                ? row.get(groupColumn).strip()
                : "";
        String cell = Lines.withoutComment(row.get(hostColumn).replace('\n', ','));
        // Refuse a cell of space-separated words: the cell is a remark, and each word would be taken for a host.
        if (cell.replaceAll("\\[[^]]*]", "0").matches(".*[^ ,;] +[^ ,;].*"))
            throw new BadInputException(Lines.quoted(cell) + " is not a host name");
        lines.addAll(cell, group.isEmpty() ? null : group);
    }
}
