package io.jdbcsync.read;

import io.jdbcsync.data.SyncException;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Where a file's header is, and what stands between its cells.
 *
 * @param headerRow the header's number among the records, from 1
 * @param quotesAll whether even the header is in quotes, so that an empty row has them too
 */
record CsvLayout(String delimiter, long headerRow, int titleRows, List<String> header, boolean quotesAll) {
    private static final int LOOK_AHEAD = 128 << 10;
    private static final int MOST_TITLE_ROWS = 5;
    private static final List<String> DELIMITERS = List.of(",", ";", "\t", "|", ", ", "; ", " | ");
    private static final Pattern SEP_LINE = Pattern.compile("\"?sep=(.)\"?\\R");

    private static boolean isBlank(CSVRecord row) {
        return row.stream().allMatch(String::isBlank);
    }

    /** Null if the file has no rows. */
    static @Nullable CsvLayout of(java.io.Reader file, CsvSyntax syntax) throws IOException {
        String given = syntax.options().getDelimiter();
        char[] start = new char[LOOK_AHEAD];
        String text = new String(start, 0, IOUtils.read(file, start));
        Matcher stated = SEP_LINE.matcher(text);
        int skipped = stated.lookingAt() ? 1 : 0;
        List<String> candidates = given != null
                ? List.of(given.replace("\\t", "\t"))
                : skipped > 0 ? List.of(stated.group(1)) : DELIMITERS;
        CsvLayout best = null;
        int bestScore = -1;
        for (String delimiter : candidates) {
            List<CSVRecord> rows = rows(text, syntax.text(delimiter), skipped);
            if (rows.isEmpty()) {
                continue;
            }
            int at = headerAt(rows);
            List<String> header = rows.get(at).stream().map(String::strip).toList();
            // The right delimiter cuts the header into several cells, and each row into as many.
            int score = header.size() < 2
                    ? 0
                    : (int) rows.stream()
                                            .skip(at)
                                            .filter(row -> row.size() == header.size())
                                            .count()
                                    * 10_000
                            + header.size();
            // Under a header of one cell, it cuts no row.
            score += header.size() == 1
                            && rows.stream().allMatch(row -> row.size() == 1)
                            && ",".equals(syntax.options().getDecimalSeparator())
                    ? 1
                    : 0;
            // A space that goes with every delimiter is no part of a value.
            if (score > bestScore || (score == bestScore && score > 1 && delimiter.endsWith(" "))) {
                best = new CsvLayout(
                        delimiter,
                        rows.get(at).getRecordNumber(),
                        at,
                        header,
                        header.size() > 1
                                && text.startsWith("\"", (int) rows.get(at).getCharacterPosition()));
                bestScore = score;
            }
        }
        if (best == null && !text.substring(skipped > 0 ? stated.end() : 0).matches("[\\s,;|\"]*+")) {
            throw new SyncException("its header cannot be read; is a quote left open?");
        }
        return best == null ? null : best.checked();
    }

    private static List<CSVRecord> rows(String text, CSVFormat format, int skipped) throws IOException {
        List<CSVRecord> rows = new ArrayList<>();
        try {
            format.parse(new StringReader(text)).stream()
                    .skip(skipped)
                    .filter(row -> !isBlank(row))
                    .limit(50)
                    .forEach(rows::add);
        } catch (UncheckedIOException cutOffOrNotThisDelimiter) {
            return rows;
        }
        return rows;
    }

    /** A title has one cell, and is followed by a header and rows that all have more. Numbers alone are no header, and nor is a numbered row under a header of two cells whose first is empty. */
    private static int headerAt(List<CSVRecord> rows) {
        int at = 0;
        while (at < rows.size()
                && rows.get(at).stream().filter(cell -> !cell.isBlank()).count() < 2) {
            at++;
        }
        return at < rows.size()
                        && at <= MOST_TITLE_ROWS
                        && !rows.get(at).stream().allMatch(cell -> cell.matches("[-+\\d. ]*"))
                        && !(rows.get(0).size() == 2
                                && rows.get(0).get(0).isBlank()
                                && rows.get(at).get(0).matches("\\d+"))
                        && rows.stream().skip(at).allMatch(row -> row.size() > 1)
                ? at
                : 0;
    }

    private CsvLayout checked() {
        Set<String> seen = new HashSet<>();
        for (String name : header) {
            if (!name.isEmpty() && !seen.add(name.toLowerCase(Locale.ROOT))) {
                throw new SyncException("its header names " + name + " twice");
            }
        }
        return this;
    }
}
