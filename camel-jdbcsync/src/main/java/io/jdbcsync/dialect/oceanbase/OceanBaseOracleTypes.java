package io.jdbcsync.dialect.oceanbase;

import io.jdbcsync.data.Type;
import io.jdbcsync.dialect.ColumnMapping;
import io.jdbcsync.dialect.oracle.OracleDialect;
import io.jdbcsync.dialect.oracle.OracleTypes;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** Oracle's types, less those that OceanBase lacks, through a driver with habits of its own. */
final class OceanBaseOracleTypes extends OracleTypes {
    OceanBaseOracleTypes(OracleDialect dialect) {
        super(dialect);
    }

    /** The driver reports no fraction digits for any timestamp of a query. */
    @Override
    public Type of(String typeName, int jdbcType, long size, int scale) {
        return super.of(typeName, jdbcType, size, typeName.startsWith("TIMESTAMP") ? 9 : scale);
    }

    @Override
    public Type home(Type type, boolean key) {
        return super.home(type.declaration().matches("NCLOB|LONG( RAW)?|XMLTYPE") ? type.declared("", "") : type, key);
    }

    @Override
    protected ColumnMapping json(ColumnMapping standard) {
        return standard;
    }

    @Override
    protected boolean signsYears() {
        return false;
    }

    /** The driver sends a LOB from createClob as NULL. */
    @Override
    protected Clob emptyClob(PreparedStatement statement) throws SQLException {
        return com.oceanbase.jdbc.Clob.getEmptyCLOB();
    }

    @Override
    protected Blob emptyBlob(PreparedStatement statement) throws SQLException {
        return com.oceanbase.jdbc.Blob.getEmptyBLOB();
    }
}
