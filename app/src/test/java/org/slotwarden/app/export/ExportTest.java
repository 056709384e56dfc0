package org.slotwarden.app.export;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExportTest {
    @Test
    void aCellIsNeverAFormulaOrALineBreak() {
        assertThat(Cells.csv(
                        Stream.of(Arrays.asList("=1+1", " @x", "a;-b", "two\nlines", "say \"a,b\"", -5L, null, "é"))))
                .isEqualTo("'=1+1,' @x,a;'-b,two\\x0alines,\"say \"\"a,b\"\"\",-5,,é\r\n");
    }

    @Test
    void markdownMakesNoMarkupOfText() {
        assertThat(new Markdown()
                        .paragraph("1. <img> *a* `b` @all ![x](y)\n# z")
                        .table(Map.of("a|b", "`http://x|@y"))
                        .toString())
                .isEqualTo("""
                1\\. \\<img\\> \\*a\\* \\`b\\` `@all` \\!\\[x\\](y)\\\\x0a\\# z

                | | |
                |---|---|
                | a\\|b | \\` `http://x`\\|`@y` |
                """);
    }
}
