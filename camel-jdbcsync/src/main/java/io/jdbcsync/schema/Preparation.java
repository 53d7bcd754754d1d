package io.jdbcsync.schema;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.Index;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Ddl;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.dialect.Parameters;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.ledger.DeferredDdl;
import io.jdbcsync.options.SinkOptions;
import io.jdbcsync.write.TableTarget;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the save modes ask for one target table. It reads the database and changes nothing. */
public final class Preparation {
    private final Sink sink;
    private final Session session;
    private final Table source;
    private final TableName name;
    private final SinkOptions options;
    private final Ddl ddl;
    private final Design design;
    private final @Nullable Table existing;

    public Preparation(Sink sink, Session session, Table source, TableName name) throws SQLException {
        this.sink = sink;
        this.session = session;
        this.source = source;
        this.name = name;
        options = sink.options();
        ddl = sink.dialect().ddl();
        design = new Design(sink, source);
        existing = sink.describe(session, name);
    }

    public boolean creates() {
        return existing == null || options.getSchemaSaveMode() == SinkOptions.SchemaSaveMode.RECREATE_SCHEMA;
    }

    /** The table as it will be. */
    public Table outcome() {
        if (existing == null || creates()) {
            return design.table(name);
        }
        return existing.with(
                Stream.concat(existing.columns().stream(), additions().stream()).toList());
    }

    private List<Column> additions() {
        return existing != null && options.isAddColumns() ? design.missingFrom(existing) : List.of();
    }

    /** Fails with what would stop the job, while nothing has been lost yet. */
    public void check() throws SQLException {
        SinkOptions.SchemaSaveMode mode = options.getSchemaSaveMode();
        if (existing == null
                && (mode == SinkOptions.SchemaSaveMode.ERROR_WHEN_SCHEMA_NOT_EXIST
                        || mode == SinkOptions.SchemaSaveMode.IGNORE)) {
            throw new SyncException(name + " does not exist, and schemaSaveMode=" + mode + " does not create it");
        } else if (!creates()
                && options.getDataSaveMode() == SinkOptions.DataSaveMode.ERROR_WHEN_DATA_EXISTS
                && sink.hasRows(session, name, List.of())) {
            throw new SyncException(name + " holds rows, and dataSaveMode is ERROR_WHEN_DATA_EXISTS");
        }
        new TableTarget(sink, source, outcome(), creates());
    }

    /** The statements that make the table what {@link #outcome} says, and leave in it what the modes leave. */
    public List<String> statements(boolean keyLater, boolean referenced) throws SQLException {
        List<String> statements = new ArrayList<>();
        if (existing != null && creates()) {
            statements.add(ddl.drop(name));
        }
        statements.addAll(creates() ? creation(keyLater) : alterations());
        if (!creates() && options.getDataSaveMode() == SinkOptions.DataSaveMode.DROP_DATA) {
            // A table that others refer to cannot be truncated.
            statements.add(referenced ? "DELETE FROM " + sink.dialect().quote(name) : ddl.truncate(name));
        }
        return statements;
    }

    public static List<String> customSql(Sink sink, Table source) {
        String sql = sink.options().getCustomSql();
        return sql == null ? List.of() : List.of(Parameters.bare(Placeholders.fillSql(sql, source, sink.dialect())));
    }

    public List<String> alterations() {
        return additions().stream()
                .flatMap(column -> ddl.addColumn(name, column).stream())
                .toList();
    }

    public List<String> creation(boolean keyLater) throws SQLException {
        List<String> statements = new ArrayList<>();
        if (!name.schema().equals(sink.database().here().schema())
                && !sink.dialect().catalog().schemas(session, name.database()).contains(name.schema())) {
            statements.add(ddl.createSchema(name));
        }
        Table table = outcome();
        statements.addAll(ddl.create(keyLater ? table.indexed(List.of()) : table));
        return statements;
    }

    /** The indexes that a created table gets once it is loaded. */
    public List<DeferredDdl> deferredDdl(boolean keyLater) {
        List<DeferredDdl> deferredDdl = new ArrayList<>();
        Table table = outcome();
        for (Index index : creates() ? table.indexes() : List.<Index>of()) {
            boolean primary = index.role() == Index.Role.PRIMARY;
            String statement = primary && !keyLater ? "" : ddl.addIndex(table, index);
            if (statement == null) {
                sink.dialect()
                        .notice(name + " gets no index on " + String.join(", ", index.columns())
                                + ", since the target cannot index that");
            } else if (!statement.isEmpty()) {
                deferredDdl.add(new DeferredDdl(
                        name,
                        primary ? DeferredDdl.Stage.PRIMARY_KEY : DeferredDdl.Stage.INDEX,
                        index.name(),
                        statement));
            }
        }
        return deferredDdl;
    }

    /** The table that takes the rows until they replace the target's: its written columns, and its key. */
    public Table staging(TableName stagingName) {
        Load load = new TableTarget(sink, source, outcome(), creates()).load();
        List<Column> columns = load.columns().stream()
                .map(column -> new Column(
                        column.name(), column.type().needing(List.of()), column.nullable(), "", Column.Fill.WRITER))
                .toList();
        boolean keyed = !load.key().isEmpty()
                && load.table().columns(load.key()).stream().noneMatch(Column::nullable);
        return new Table(stagingName, columns, keyed ? List.of(Index.primary(load.key())) : List.of(), "");
    }
}
