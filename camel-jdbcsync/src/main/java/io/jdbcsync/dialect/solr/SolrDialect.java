package io.jdbcsync.dialect.solr;

import io.jdbcsync.data.Column;
import io.jdbcsync.data.TableName;
import io.jdbcsync.data.Type;
import io.jdbcsync.data.Values;
import io.jdbcsync.dialect.Catalog;
import io.jdbcsync.dialect.ColumnMapping;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Login;
import io.jdbcsync.dialect.QueriedCatalog;
import io.jdbcsync.dialect.Session;
import io.jdbcsync.dialect.Types;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;

/** Apache Solr's SQL interface, as a source. Its driver has only plain statements, and each collection is one chunk. */
public class SolrDialect extends Dialect {
    @Override
    public List<String> names() {
        return List.of("solr");
    }

    @Override
    public void prepare(Login login) {
        login.driver("org.apache.solr:solr-solrj-streaming", "org.apache.solr.client.solrj.io.sql.DriverImpl");
    }

    @Override
    public String banner(Session session) {
        notice("Solr may end a result early, without an error, if a shard fails; compare the row counts afterwards");
        return "Solr";
    }

    @Override
    public boolean lacks(Lack capability) {
        return capability == Lack.WRITING || capability == Lack.SUBQUERIES;
    }

    @Override
    public String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    @Override
    public String rowAt(String query, long offset) {
        return limit(query, offset);
    }

    /** The driver tells a column's type by the first row's value, which may be missing; so all is read as text. */
    @Override
    public Types types() {
        return new Types(this) {
            @Override
            public Type of(String typeName, int jdbcType, long size, int scale) {
                return Type.text(0);
            }

            @Override
            public ColumnMapping mapping(Type type) {
                return super.mapping(type).asText().getting((row, at) -> {
                    Object value = row.getObject(at);
                    return value == null ? null : Values.normal(value).toString();
                });
            }
        };
    }

    @Override
    public Catalog catalog() {
        return new QueriedCatalog(this) {
            @Override
            public TableName here(Session session) {
                return TableName.of("");
            }

            @Override
            public List<Entry> tables(Session session, TableName place) throws SQLException {
                return session.query(
                        "SELECT tableName FROM metadata.TABLES WHERE tableType = 'TABLE'",
                        row -> new Entry(place.sibling(row.getString(1)), false, null));
            }

            @Override
            public List<Column> columns(Session session, TableName name) throws SQLException {
                // Solr's own fields begin with an underscore, or are the score.
                return session
                        .texts("SELECT columnName FROM metadata.COLUMNS WHERE tableName = " + text(name.name()))
                        .stream()
                        .filter(column -> !column.startsWith("_") && !column.equals("score"))
                        .map(column -> Column.of(column, Type.text(0)))
                        .toList();
            }

            @Override
            protected List<Type> types(Session session, ResultSet result) throws SQLException {
                return Collections.nCopies(result.getMetaData().getColumnCount(), Type.text(0));
            }
        };
    }
}
