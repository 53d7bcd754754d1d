package io.jdbcsync.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Type;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlanChangeTest {
    private static final Type INT = Type.integer(32);
    private static final List<Map<String, String>> ONE = List.of(Map.of(Outline.PLACE, "p"));
    private static final Outline BEFORE = outline("", "s:1", Map.of("id", INT), "u");

    private static Outline outline(String filter, String storage, Map<String, Type> columns, String target) {
        return new Outline(
                ONE, Map.of("t", new Outline.Table(filter, storage, columns, columns.keySet(), Set.of(target))));
    }

    private static Outline producers(List<Map<String, String>> producers) {
        return new Outline(producers, BEFORE.tables());
    }

    private static List<String> resuming(PlanChange change) {
        return change.conflicts(PlanChange.Basis.UNFINISHED_RUN, Set.of("t"));
    }

    private static List<String> continuing(PlanChange change) {
        return change.conflicts(PlanChange.Basis.MARKS, Set.of("t"));
    }

    @ParameterizedTest
    @CsvSource({
        "dataSaveMode, 0",
        "schemaSaveMode, 0",
        "customSql, 0",
        "receipts, 0",
        "rejectTable, 0",
        "primaryKeys, 0",
        "transforms, 1"
    })
    void mostSettingsBindOnlyAnUnfinishedRun(String setting, int betweenRuns) {
        PlanChange change = new PlanChange(
                producers(List.of(Map.of(Outline.PLACE, "p", setting, "a"))),
                producers(List.of(Map.of(Outline.PLACE, "p", setting, "b"))));
        assertThat(resuming(change)).containsExactly(setting + " has changed");
        assertThat(continuing(change)).hasSize(betweenRuns);
    }

    @Test
    void aRejectTableMayBeAddedMidway() {
        assertThat(resuming(new PlanChange(
                        producers(List.of(Map.of(Outline.PLACE, "p", "rejectTable", ""))),
                        producers(List.of(Map.of(Outline.PLACE, "p", "rejectTable", "set"))))))
                .isEmpty();
    }

    @Test
    void aProducerMayComeButNotGo() {
        Outline two = producers(List.of(Map.of(Outline.PLACE, "q"), ONE.get(0)));
        assertThat(resuming(new PlanChange(BEFORE, two))).isEmpty();
        assertThat(new PlanChange(BEFORE, two).hasNewProducer()).isTrue();
        assertThat(resuming(new PlanChange(two, BEFORE))).containsExactly("a target has been renamed or taken away");
        assertThat(new PlanChange(two, BEFORE).hasNewProducer()).isFalse();
    }

    @Test
    void aLostTableOrAnotherTargetStopsOnlyAResume() {
        PlanChange lost = new PlanChange(BEFORE, new Outline(ONE, Map.of()));
        PlanChange moved = new PlanChange(BEFORE, outline("", "s:1", Map.of("id", INT), "v"));
        assertThat(resuming(lost)).containsExactly("t is no longer among its tables");
        assertThat(resuming(moved)).containsExactly("t went into [u], and would now go into [v]");
        assertThat(continuing(lost)).isEmpty();
        assertThat(continuing(moved)).isEmpty();
    }

    @Test
    void aFilterBindsMarksOnceRowsAreWritten() {
        PlanChange change = new PlanChange(BEFORE, outline("id > 1", "s:1", Map.of("id", INT), "u"));
        assertThat(continuing(change)).containsExactly("the filter of t has changed");
        assertThat(change.conflicts(PlanChange.Basis.MARKS, Set.of())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"INTEGER, 32, 0", "INTEGER, 64, 0", "DECIMAL, 10, 0", "INTEGER, 16, 1", "DECIMAL, 9, 1", "TEXT, 99, 1"})
    void aTypeMayOnlyWiden(Kind kind, int size, int conflicts) {
        PlanChange change = new PlanChange(BEFORE, outline("", "s:1", Map.of("id", Type.of(kind, size, 0)), "u"));
        assertThat(resuming(change)).hasSize(conflicts).allMatch(told -> told.startsWith("t.id has become"));
        assertThat(change.conflicts(PlanChange.Basis.UNFINISHED_RUN, Set.of())).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"s:1, 32, false", "s:2, 32, true", "s:2, 64, false", "replica:2, 32, false", "'', 32, false"})
    void newStorageIsAReloadUnlessAnAlterOrAnotherServerExplainsIt(String storage, int bits, boolean reloaded) {
        PlanChange change = new PlanChange(BEFORE, outline("", storage, Map.of("id", Type.integer(bits)), "u"));
        assertThat(change.isReloaded("t")).isEqualTo(reloaded);
        assertThat(resuming(change)).isEqualTo(reloaded ? List.of("t has been reloaded or rewritten") : List.of());
    }

    @Test
    void newColumnsAreNamedInOrder() {
        PlanChange change = new PlanChange(BEFORE, outline("", "s:2", Map.of("z", INT, "id", INT, "a", INT), "u"));
        assertThat(change.newColumns("t")).containsExactly("a", "z");
        assertThat(change.newColumns("other")).isEmpty();
        assertThat(resuming(change)).isEmpty();
    }
}
