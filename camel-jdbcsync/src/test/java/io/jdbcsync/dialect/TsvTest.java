package io.jdbcsync.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.data.Batch;
import io.jdbcsync.data.ByteBatch;
import io.jdbcsync.data.Bytes;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.ObjectVector;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Vector;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class TsvTest {
    private static final List<Column> COLUMNS =
            List.of(Column.of("a", Type.text(0)), Column.of("b", Type.text(0)), Column.of("c", Type.text(0)));

    @Provide
    Arbitrary<String> texts() {
        // Each byte that needs an escape, and its neighbours; or only those, so that some rows need none.
        return Arbitraries.of("ab[]\\\t\n\r\0\1\16\177é中", "aN[]\16\177é中")
                .flatMap(letters -> Arbitraries.strings().withChars(letters).ofMaxLength(20))
                .injectNull(0.1);
    }

    @Provide
    Arbitrary<List<List<String>>> rows() {
        return texts().list().ofSize(3).list().ofMinSize(1).ofMaxSize(6);
    }

    @Property(seed = "1", tries = 500)
    void eachValueIsEscapedWhereverItLies(@ForAll("rows") List<List<String>> rows) {
        Tsv tsv = new Tsv("");
        assertThat(text(tsv, read(rows))).isEqualTo(lines(rows));
        assertThat(tsv.sawNul()).isEqualTo(rows.toString().contains("\0"));
    }

    @Property(seed = "1", tries = 200)
    void linesAreNotReusedOnceTheirColumnsHaveChanged(@ForAll("rows") List<List<String>> rows) {
        Batch batch = read(rows);
        for (int[] picked : new int[][] {{0, 1}, {0, 2, 1}, {0, 1, 1}, {0, 1, 2, 0}}) {
            List<List<String>> wanted = rows.stream()
                    .map(row -> Arrays.stream(picked).mapToObj(row::get).toList())
                    .toList();
            assertThat(text(new Tsv(""), batch.pick(picked))).isEqualTo(lines(wanted));
        }
        assertThat(text(new Tsv(""), batch.slice(1, rows.size()))).isEqualTo(lines(rows.subList(1, rows.size())));
    }

    @Test
    void aReplacedOrBinaryColumnIsWrittenAnew() {
        Batch batch = read(List.of(List.of("a", "b", "c")));
        Vector replaced = ObjectVector.of(Type.text(0), 1, row -> "x");
        Vector binary = batch.column(2).as(Type.binary(0));
        assertThat(text(new Tsv(""), batch.with(List.of(batch.column(0), batch.column(1), replaced))))
                .isEqualTo("a\tb\tx\n");
        assertThat(text(new Tsv(""), batch.with(List.of(batch.column(0), batch.column(1), binary))))
                .isEqualTo("a\tb\t63\n");
    }

    private static Batch read(List<List<String>> rows) {
        ByteBatch batch = new ByteBatch(COLUMNS);
        for (List<String> row : rows) {
            for (int i = 0; i < row.size(); i++) {
                batch.add(i, row.get(i) == null ? null : row.get(i).getBytes(UTF_8));
            }
            batch.endRow();
        }
        return batch.build();
    }

    private static String text(Tsv tsv, Batch batch) {
        Bytes text = tsv.encode(batch);
        return new String(text.array(), 0, text.size(), UTF_8);
    }

    private static String lines(List<List<String>> rows) {
        return rows.stream()
                .map(row -> row.stream().map(TsvTest::escaped).collect(joining("\t", "", "\n")))
                .collect(joining());
    }

    private static String escaped(String value) {
        return value == null
                ? "\\N"
                : value.replace("\\", "\\\\")
                        .replace("\t", "\\t")
                        .replace("\n", "\\n")
                        .replace("\r", "\\r")
                        .replace("\0", "\\0");
    }
}
