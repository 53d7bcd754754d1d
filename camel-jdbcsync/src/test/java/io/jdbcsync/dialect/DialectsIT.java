package io.jdbcsync.dialect;

import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Server;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Nested;

/** The suite on each real database. */
class DialectsIT {
    private abstract static class Real extends YourServerIT {}

    private static String file() {
        return Path.of("target", Db.unique()).toAbsolutePath().toString();
    }

    @Nested
    class Postgresql extends CompleteSuite {
        @Override
        Db open() {
            return Server.POSTGRESQL.fresh();
        }
    }

    @Nested
    class MariaDb extends CompleteSuite {
        @Override
        Db open() {
            return Server.MARIADB.fresh();
        }
    }

    @Nested
    class MySql extends CompleteSuite {
        @Override
        Db open() {
            return Server.MYSQL.fresh().withXa();
        }
    }

    @Nested
    class H2 extends DialectSuite {
        @Override
        Db open() {
            return Db.h2();
        }
    }

    @Nested
    class Sqlite extends DialectSuite {
        @Override
        Db open() {
            return new Db("jdbc:sqlite:" + file() + "?synchronous=off");
        }

        @Override
        boolean cuts(String type) {
            return !type.matches("NUMERIC.*|DATE|TIMESTAMP.*");
        }
    }

    @Nested
    class DuckDb extends DialectSuite {
        @org.junit.jupiter.api.AutoClose
        private Connection keptOpen;

        @Override
        Db open() throws SQLException {
            Db db = new Db("jdbc:duckdb:" + file());
            // Opening the file anew for each job would take most of the time.
            keptOpen = db.connect();
            return db;
        }

        @Override
        boolean cuts(String type) {
            return !type.startsWith("VARBINARY");
        }

        /** Its driver spells a timestamp by way of the JVM's zone, which lacks the hour that summer time skips. */
        @Override
        String typedColumns() {
            return "* REPLACE (CAST(seen AS VARCHAR) AS seen)";
        }
    }

    @Nested
    class HsqlDb extends DialectSuite {
        @Override
        Db open() {
            return new Db("jdbc:hsqldb:mem:" + Db.unique());
        }
    }

    @Nested
    class RealOracle extends Real {
        @Override
        Db open() {
            return Server.ORACLE.shared();
        }
    }

    @Nested
    class RealOceanBase extends Real {
        @Override
        Db open() {
            return Server.OCEANBASE.shared();
        }
    }

    @Nested
    class RealSnowflake extends Real {
        @Override
        Db open() {
            return Server.SNOWFLAKE.shared();
        }
    }

    @Nested
    class RealSqlServer extends Real {
        @Override
        Db open() {
            return Server.SQLSERVER.shared();
        }
    }
}
