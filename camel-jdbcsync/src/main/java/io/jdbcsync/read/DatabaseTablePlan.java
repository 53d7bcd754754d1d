package io.jdbcsync.read;

import io.jdbcsync.connection.Transactions;
import io.jdbcsync.data.Column;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Json;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.options.SourceOptions;
import java.sql.SQLException;
import java.util.List;
import org.apache.camel.util.json.JsonObject;
import org.jspecify.annotations.Nullable;

/** A table or query of a database, cut into chunks. */
public final class DatabaseTablePlan implements TablePlan {
    private final Relation relation;
    private final Scan scan;
    private final Split split;
    private final Window window;
    private final long rows;
    private final Context context;

    /** What all of a plan's tables share. */
    record Context(RunSnapshot snapshot, SourceOptions options, Transactions transactions) {}

    DatabaseTablePlan(Relation relation, Scan scan, Split split, Window window, long rows, Context context) {
        this.relation = relation;
        this.scan = scan;
        this.split = split;
        this.window = window;
        this.rows = rows;
        this.context = context;
    }

    JsonObject toJson() {
        TableName name = table().name();
        return Json.of(
                "id",
                id(),
                "wish",
                relation.position(),
                "database",
                name.database(),
                "schema",
                name.schema(),
                "name",
                name.name(),
                "columns",
                table().columnNames(),
                "rows",
                rows,
                "split",
                split.toJson(),
                "low",
                window.low(),
                "high",
                window.high(),
                "nulls",
                window.nulls());
    }

    boolean isCutByAddress() {
        return split.way() == Split.Way.ADDRESS;
    }

    void probe() {
        Dialect dialect = scan.dialect();
        chunk(0).open(sql -> dialect.lacks(Dialect.Lack.SUBQUERIES) ? sql : dialect.rowAt(sql, 0))
                .drain(batch -> {});
    }

    /** Whether it may read this table, as far as a query's text tells. */
    boolean mayRead(TableName other) {
        String query = relation.spec().query();
        TableName here = context.snapshot().here();
        return query == null
                ? table().name().equals(other)
                : other.database().equals(here.database()) && Relation.mentions(query, other, here);
    }

    /**
     * This table, cut at the other's values; null unless that is sure to cut it without gap or overlap, which text in
     * another collation is not.
     */
    public @Nullable DatabaseTablePlan cutLike(DatabaseTablePlan other) {
        Split model = other.split;
        boolean alike = (model.way() == Split.Way.WHOLE || model.way() == Split.Way.RANGE)
                && model.key().stream().allMatch(key -> {
                    Column own = relation.all().find(key.name()) < 0
                            ? null
                            : relation.all().column(key.name());
                    return own != null
                            && key.type().kind() != Kind.TEXT
                            && own.type().isTwinOf(key.type())
                            && own.nullable() == key.nullable();
                });
        Split same = alike
                ? new Split(
                        model.way(), relation.all().columns(Column.names(model.key())), model.cuts(), model.parts(), "")
                : null;
        return same == null ? null : new DatabaseTablePlan(relation, scan, same, window, rows, context);
    }

    /** The chunk's row count and hash, computed by the server; empty if it cannot. */
    public List<String> checksum(int chunk) {
        RunSnapshot.View view = context.snapshot().view();
        try (Session session = view.session()) {
            String query = scan.dialect()
                    .checksum(table().columns(), split.narrow(scan, chunk).fromWhere(view.clause(), List.of()));
            return query == null
                    ? List.of()
                    : session.query(query, row -> List.of(Session.text(row, 1), Session.text(row, 2)))
                            .get(0);
        } catch (SQLException e) {
            throw context.snapshot().failure(view, e);
        }
    }

    private ChunkFeed chunk(int chunk) {
        return new ChunkFeed(
                context.snapshot(),
                split.narrow(scan, chunk),
                table().columns(),
                context.options().getFetchSize(),
                context.transactions());
    }

    @Override
    public String id() {
        return relation.id();
    }

    @Override
    public Table table() {
        return relation.picked();
    }

    @Override
    public long rows() {
        return rows;
    }

    @Override
    public int chunks() {
        return split.chunks();
    }

    @Override
    public Feed feed(int chunk) {
        return chunk(chunk);
    }

    @Override
    public String explanation() {
        return split.why();
    }

    @Override
    public String sql(int chunk) {
        return "SELECT " + scan.dialect().quote(table().columnNames())
                + split.narrow(scan, chunk).fromWhere(context.snapshot().clause(), List.of());
    }

    @Override
    public Bounds bounds() {
        return relation.spec().bounds();
    }

    @Override
    public boolean isIncrement() {
        return window.low() != null;
    }

    @Override
    public boolean rereads() {
        return window.nulls() || context.options().getCursorOverlap() != null;
    }

    @Override
    public boolean isCutByPrimaryKey() {
        return !split.key().isEmpty() && relation.all().primaryKey().containsAll(Column.names(split.key()));
    }
}
