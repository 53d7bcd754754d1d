package io.jdbcsync.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.camel.JdbcSync;
import io.jdbcsync.camel.SourceBuilder;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which files are loaded, and into which tables. */
class FolderTest {
    @TempDir
    Path folder;

    private final Db target = Db.h2("CREATE TABLE t (id int)");

    private SourceBuilder files() {
        return JdbcSync.source("file:" + folder).minAge("0").parallelism(1);
    }

    private String load() {
        return String.join(
                "\n", Jobs.warnings(() -> Jobs.copy(files(), target.sink().table("t"))));
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    private Path zip(String name, String... members) throws IOException {
        for (String member : members) {
            try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(
                    folder.resolve(name), StandardOpenOption.CREATE, StandardOpenOption.APPEND))) {
                out.write(member.getBytes(UTF_8));
            }
        }
        return folder.resolve(name);
    }

    @Test
    void gzipIsReadWholeOrNotAtAll() throws IOException {
        Path file = zip("a.csv.GZ", "id\n1\n", "2\n");
        byte[] whole = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(whole, whole.length - 9));
        assertThatThrownBy(this::load).hasMessageContainingAll("a.csv.GZ", "cut short");
        Files.write(file, whole);
        load();
        target.holdsEachOnce(2);
    }

    @Test
    void aLoadedFileThatIsCompressedStaysLoaded() throws IOException {
        Path file = write("a.csv", "id\n1\n");
        load();
        Files.delete(file);
        zip("a.csv.gz", "id\n1\n");
        assertThat(load()).contains("a.csv.gz is skipped");
        target.holdsEachOnce(1);
    }

    @Test
    void aSingleFileIsTakenWhateverItsNameAndNamesItsTable() throws IOException {
        write("other.csv", "id\n2\n");
        SourceBuilder one = JdbcSync.source("file:" + write("t.txt", "id\n1\n")).minAge("0");
        assertThat(Jobs.copy(one, target.sink())).isEqualTo(1);
        assertThat(Jobs.copy(one, target.sink())).isZero();
        target.holdsEachOnce(1);
    }

    @Test
    void eachFileCanHaveItsOwnTable() throws IOException {
        write("orders.csv", "id\n1\n");
        zip("items.csv.gz", "sku,n\na,2\n");
        Jobs.copy(files(), target.sink().table("raw_${file_name}"));
        write("later/orders.csv", "id\n2\n");
        assertThat(Jobs.copy(files(), target.sink().table("raw_${file_name}"))).isEqualTo(1);
        assertThat(target.rows("SELECT * FROM raw_orders")).containsExactly("1", "2");
        Jobs.copy(files().table("${file_name}"), target.sink());
        assertThat(target.rows("SELECT * FROM items")).containsExactly("a|2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void filesWithTheSameColumnsKeepTheirOwnTables(boolean receipts) throws IOException {
        write("u.csv", "id,a\n1,u\n");
        write("v.csv", "id,a\n2,v\n");
        Jobs.copy(files(), target.sink().table("${file_name}").receipts(receipts));
        assertThat(target.rows("SELECT * FROM u")).containsExactly("1|u");
        assertThat(target.rows("SELECT * FROM v")).containsExactly("2|v");
    }

    @Test
    void aCopyDoesNotDoubleWhatARepairHasLoaded() throws IOException {
        write("a.csv", "id,a\n1,u\n");
        Jobs.repair(files(), target.sink().table("r"));
        assertThatThrownBy(() -> Jobs.copy(files(), target.sink().table("r"))).hasMessageContaining("double");
        assertThat(target.rows("SELECT * FROM r")).containsExactly("1|u");
    }

    @Test
    void aHeaderWithoutANameForItsRowNumbersIsNoTitle() throws IOException {
        write("a.csv", ",name\n0,ann\n1,bob\n");
        assertThatThrownBy(() -> Jobs.copy(files(), target.sink().table("r")))
                .hasMessageContaining("column 1 has a value but no name");
    }

    @Test
    void aStagedFileThatLacksAColumnIsWarnedOf() throws IOException {
        target.run("CREATE TABLE r (id int, w varchar(9) DEFAULT 'D')");
        write("a.csv", "id,w\n1,x\n");
        write("b.csv", "id\n2\n");
        assertThat(Jobs.warnings(() -> Jobs.copy(
                        files().parallelism(1), target.sink().table("r").option("dataSaveMode", "REPLACE_DATA"))))
                .anyMatch(warning -> warning.contains("not its default"));
    }

    @Test
    void aFileThatGrowsAfterItsListingIsNotLoadedShort() throws IOException {
        Path file = write("a.csv", "id\n1");
        assertThatThrownBy(() -> Jobs.route(route -> route.from(files())
                        .process(exchange -> Files.writeString(file, "2", StandardOpenOption.APPEND))
                        .to(target.sink().table("t"))))
                .hasMessageContainingAll("a.csv", "still being written", "minAge");
        target.holdsEachOnce(0);
    }

    @Test
    void aYoungFileIsLeftForALaterRun() throws IOException {
        Path file = write("a.csv", "id\n1\n");
        assertThat(Jobs.warnings(
                        () -> Jobs.copy(files().minAge("1h"), target.sink().table("t"))))
                .anyMatch(warning -> warning.contains("a.csv is skipped: it is younger than minAge"));
        target.holdsEachOnce(0);
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));
        assertThat(Jobs.copy(files().minAge("1h"), target.sink().table("t"))).isEqualTo(1);
    }

    @Test
    void aTargetIsNotEmptiedWhileAFileIsLeftForLater() throws IOException {
        Files.setLastModifiedTime(write("old.csv", "id\n1\n"), FileTime.fromMillis(0));
        write("young.csv", "id\n2\n");
        load();
        assertThatThrownBy(() ->
                        Jobs.copy(files().minAge("1h"), target.sink().table("t").option("dataSaveMode", "DROP_DATA")))
                .hasMessageContainingAll("nothing is deleted", "young.csv");
        target.holdsEachOnce(2);
    }

    @Test
    void withoutMinAgeANewFileIsWatched() {
        java.util.concurrent.atomic.AtomicLong size = new java.util.concurrent.atomic.AtomicLong();
        Folder growing = new Folder() {
            @Override
            public String address() {
                return "file:/in";
            }

            @Override
            public List<Entry> list(java.util.function.BiConsumer<String, String> skipped) {
                return List.of(new Entry("a.csv", size.incrementAndGet(), Long.MAX_VALUE / 2, "/in/a.csv"));
            }

            @Override
            public java.io.InputStream open(String path) {
                throw new AssertionError("it was read");
            }

            @Override
            public boolean isUnchanged(Entry file, long read) {
                return false;
            }
        };
        assertThat(Jobs.warnings(() -> new FolderSource(List.of(growing), io.jdbcsync.options.Options.of(null))
                        .plan(java.util.Map.of())
                        .close()))
                .anyMatch(warning -> warning.contains("a.csv is skipped: it is still being written"));
    }

    @Test
    void aChangeIsNamedThoughTheSizeStaysAndATouchIsNot() throws IOException {
        Path file = write("a.csv", "id\n1\n");
        load();
        Files.setLastModifiedTime(file, FileTime.fromMillis(1000));
        assertThat(load()).isEmpty();
        write("a.csv", "id\n2\n");
        assertThat(load()).contains("a.csv is skipped: it has changed");
        assertThat(target.rows("SELECT id FROM t")).containsExactly("1");
    }

    @Test
    void aChangeIsNamedThoughTheRunThatLoadedTheFileFailed() throws IOException {
        write("a.csv", "id\n1\n");
        write("b.csv", "id\nx\n");
        assertThatThrownBy(this::load).hasMessageContaining("b.csv");
        write("a.csv", "id\n1\n3\n");
        write("b.csv", "id\n2\n");
        assertThat(load()).contains("a.csv is skipped: it has changed").doesNotContain("b.csv");
        assertThat(load()).contains("a.csv is skipped: it has changed");
        target.holdsEachOnce(2);
    }

    @Test
    void eachSkippedFileIsNamedAndAnEmptyOneLoadsOnceItIsFilled() throws IOException {
        write("a.xlsx", "PK");
        write(".b.csv", "id\n9\n");
        write("c.csv", "");
        write("d.csv", "\n");
        assertThat(load()).contains("a.xlsx", ".b.csv", "c.csv", "d.csv");
        write("c.csv", "id\n1\n");
        write("d.csv", "id\n2\n");
        load();
        target.holdsEachOnce(2);
    }

    @Test
    void linksNeitherCircleNorDoubleAFile() throws IOException {
        write("month/a.csv", "id\n1\n");

        Files.createSymbolicLink(folder.resolve("here"), Path.of("."));
        Files.createSymbolicLink(folder.resolve("month/up"), Path.of(".."));
        Files.createSymbolicLink(folder.resolve("latest"), Path.of("month"));

        Files.createSymbolicLink(folder.resolve("self.csv"), Path.of("self.csv"));
        assertThat(load()).contains("here is", "month/up is", "latest/a.csv is", "self.csv is");
        load();
        assertThat(target.rows("SELECT id FROM t")).containsExactly("1");
    }
}
