package io.jdbcsync.dialect.postgresql;

import io.jdbcsync.data.Table;
import io.jdbcsync.data.TableName;
import io.jdbcsync.dialect.Dialect;
import io.jdbcsync.dialect.Grants;
import io.jdbcsync.dialect.Session;
import java.sql.SQLException;
import java.util.List;

/** PostgreSQL's rights, where a schema needs one of its own and only the owner alters a table. */
class PostgresGrants extends Grants {
    PostgresGrants(Dialect dialect) {
        super(dialect);
    }

    @Override
    public String grantee(Session session) throws SQLException {
        return session.text("SELECT quote_ident(current_user)");
    }

    @Override
    protected String create(TableName table, String grantee) {
        return "GRANT USAGE, CREATE ON SCHEMA " + dialect.quote(table.schema()) + " TO " + grantee;
    }

    @Override
    protected List<String> on(TableName table, List<Privilege> privileges, String grantee) {
        return List.of(
                "GRANT USAGE ON SCHEMA " + dialect.quote(table.schema()) + " TO " + grantee,
                privileges.contains(Privilege.ALTER)
                        ? "ALTER TABLE " + dialect.quote(table) + " OWNER TO " + grantee
                        : super.on(table, privileges, grantee).get(0));
    }

    @Override
    protected String word(Privilege privilege) {
        return privilege.name();
    }

    @Override
    public boolean mayCreate(Session session, TableName place) throws SQLException {
        return session.number("""
                SELECT coalesce((SELECT has_schema_privilege(oid, 'CREATE') FROM pg_namespace WHERE nspname = ?),
                  has_database_privilege(current_database(), 'CREATE'))::int""", place.schema()) == 1;
    }

    /** An INSERT of no rows would still fire the statement's triggers. */
    @Override
    public boolean mayInsert(Session session, Table table) throws SQLException {
        return session.number("SELECT has_any_column_privilege(?, 'INSERT')::int", dialect.quote(table.name())) == 1;
    }
}
