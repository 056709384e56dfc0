package org.slotwarden.app.hosts;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedReader;
import org.apache.commons.io.input.XmlStreamReader;
import org.slotwarden.protocol.text.BadInputException;
import org.slotwarden.protocol.text.Causes;

/** Reads a list of hosts in any of the formats that sites use. Every error is a BadInputException. */
public final class HostList {
    private static final int MAX_CHARS = 64 << 20;

    private HostList() {}

    public static List<Listed> read(Path file) {
        List<Listed> hosts = parse(text(file), file.toString());
        if (hosts.isEmpty()) throw new BadInputException(file + ": it names no host");
        return hosts;
    }

    /** Spreadsheets save with byte-order marks. XmlStreamReader honours those even when the content is not XML. */
    private static String text(Path file) {
        try (Reader reader = new BoundedReader(
                XmlStreamReader.builder().setPath(file).setLenient(true).get(), MAX_CHARS + 1)) {
            String text = IOUtils.toString(reader);
            if (text.length() > MAX_CHARS)
                throw new IOException("it is larger than " + (MAX_CHARS >> 20)
                        + " MiB; from condor_status, ask for -attributes Machine");
            return text;
        } catch (IOException e) {
            throw new BadInputException(e instanceof FileSystemException ? Causes.of(e) : file + ": " + Causes.of(e));
        }
    }

    /** Each host once, in the order of the list. */
    public static List<Listed> parse(String raw, String source) {
        String text = raw.replaceAll("\\p{Cf}", "");
        Lines lines = new Lines(source);
        if (StatusAds.is(text)) {
            StatusAds.read(text, lines);
            return lines.hosts();
        }
        List<String> all = text.lines().toList();
        Optional<Spreadsheet> sheet = Spreadsheet.find(all);
        if (SshConfigHosts.is(all)) SshConfigHosts.read(all, lines);
        else if (EtcHosts.is(all) && !Genders.isNamed(source)) EtcHosts.read(all, lines);
        else if (YamlInventory.is(all)) YamlInventory.read(text, lines);
        else if (sheet.isPresent()) sheet.get().read(all, lines);
        else if (Genders.is(all, source)) Genders.read(all, lines);
        else if (Inventory.is(all)) Inventory.read(all, lines);
        else PlainList.read(all, lines);
        return lines.hosts();
    }
}
