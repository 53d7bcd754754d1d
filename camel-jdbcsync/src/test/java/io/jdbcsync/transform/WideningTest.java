package io.jdbcsync.transform;

import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.data.Batch;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Rows;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class WideningTest {
    private static final Table TABLE = Table.of(new TableName("", "", "t"), List.of(Column.of("id", Type.integer(32))));

    static List<Transform> transforms() {
        return List.of(
                new SqlTransform("SELECT id, CASE WHEN id < 500 THEN 'x' ELSE REPEAT('x', 50000) END AS body FROM t"),
                Steps.compute(
                        "",
                        "body",
                        Type.text(0),
                        row -> "x".repeat(((Number) row.get("id")).intValue() < 500 ? 1 : 50_000)));
    }

    @ParameterizedTest
    @MethodSource("transforms")
    void rowsThatGrowComeInSmallBatchesAndAllInOrder(Transform transform) {
        List<Object[]> given =
                LongStream.range(0, 1000).mapToObj(id -> new Object[] {id}).toList();
        List<Object> ids = new ArrayList<>();
        transform
                .apply(Rows.of(TABLE, List.of(Batch.of(TABLE.columns(), given))))
                .feed()
                .open()
                .drain(batch -> {
                    long bytes = 0;
                    for (int row = 0; row < batch.size(); row++) {
                        assertThat(batch.column(1).text(row)).hasSize(ids.size() < 500 ? 1 : 50_000);
                        ids.add(batch.column(0).get(row));
                        bytes += batch.column(1).text(row).length();
                    }
                    assertThat(bytes).isLessThan(600_000);
                });
        assertThat(ids)
                .containsExactlyElementsOf(LongStream.range(0, 1000).boxed().toList());
    }
}
