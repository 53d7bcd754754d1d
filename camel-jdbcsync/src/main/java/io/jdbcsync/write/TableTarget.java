package io.jdbcsync.write;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.Feed;
import io.jdbcsync.data.Kind;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.Table;
import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Load;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.dialect.Writer;
import io.jdbcsync.schema.Sink;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** A table, written by its dialect's fastest way. */
public final class TableTarget implements Target {
    private final Sink sink;
    private final Mapping mapping;
    private final Load load;

    public TableTarget(Sink sink, Table source, Table target, boolean ours) {
        this.sink = sink;
        mapping = new Mapping(sink, source, target, ours);
        List<String> key = sink.key(source, target, Column.names(mapping.columns()));
        List<Column> sourceKey = key.stream().map(mapping::source).toList();
        Set<Load.Trait> traits = EnumSet.noneOf(Load.Trait.class);
        List<String> caseKeys = key.stream()
                .filter(name -> target.column(name).type().is(Type.Trait.CASE_BLIND)
                        && mapping.source(name).type().kind() == Kind.TEXT)
                .filter(name -> !mapping.source(name).type().is(Type.Trait.CASE_BLIND)
                        && !mapping.source(name).type().family().isEmpty())
                .toList();
        if (source.keys().stream().anyMatch(unique -> Column.names(sourceKey).containsAll(unique.columns()))) {
            traits.add(Load.Trait.DISTINCT);
            // Two keys that round to one must not replace each other.
            if (key.stream()
                    .anyMatch(name -> Conversion.losesDigits(
                            mapping.source(name).type(), target.column(name).type()))) {
                throw new SyncException("the key " + String.join(", ", key) + " of " + target.name()
                        + " has fewer fraction digits than the source's, so rows could merge; widen it");
            }
        }
        if (sink.options().isIsPrimaryKeyUpdated()) {
            traits.add(Load.Trait.SETS_KEY);
        }
        load = new Load(target, mapping.columns(), key, caseKeys, sink.options().getBatchSize(), traits);
    }

    public Mapping mapping() {
        return mapping;
    }

    public Load load() {
        return load;
    }

    @Override
    public boolean isKeyed() {
        return !load.key().isEmpty() && sink.options().upserts();
    }

    /** Whether a plain insert is safe to try first: a repeated key either cannot come, or is refused by an index. */
    public boolean mayInsertFirst(boolean retriesCheaply, boolean onlyStream) {
        boolean enforced = load.isIndexed() && !sink.dialect().lacks(Dialect.Lack.ENFORCED_KEYS);
        return isKeyed() && ((onlyStream && load.is(Load.Trait.DISTINCT)) || (enforced && retriesCheaply));
    }

    private Load load(Way way) {
        Load phased = way.twoPhase() ? load.with(Load.Trait.TWO_PHASE) : load;
        return way.few() ? phased.with(Load.Trait.FEW) : phased;
    }

    public String path(Session session, Way way) throws SQLException {
        boolean upserts = isKeyed() && !way.direct();
        return sink.dialect()
                        .writer()
                        .path(session, upserts ? load(way) : load(way).inserting())
                + (upserts ? ", upserting by " + String.join(", ", load.key()) : "");
    }

    @Override
    public long write(Session session, Feed rows, Way way) throws SQLException {
        Writer writer = sink.dialect().writer();
        if (rows.hasChanges()) {
            return Writer.each(rows, 0, new Changes(writer, session, load(way), mapping, sink.options())::apply);
        }
        return writer.write(
                session, isKeyed() && !way.direct() ? load(way) : load(way).inserting(), mapping.apply(rows));
    }
}
