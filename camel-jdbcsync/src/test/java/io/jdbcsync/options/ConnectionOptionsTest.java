package io.jdbcsync.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jdbcsync.camel.SinkBuilder;
import io.jdbcsync.camel.SourceBuilder;
import io.jdbcsync.lab.Db;
import io.jdbcsync.lab.Jobs;
import io.jdbcsync.lab.Spy;
import io.jdbcsync.lab.StandIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the options of a connection do. Every database here is in memory. */
class ConnectionOptionsTest {
    private final Db source = Db.h2().numbered(3, true);
    private final Db target = Db.h2();
    private final List<String> calls = new CopyOnWriteArrayList<>();

    @Test
    void theLoginReachesTheDriver() {
        Db guarded = Db.h2().numbered(3, true).run("CREATE USER READER PASSWORD 'right' ADMIN");
        SourceBuilder reader = guarded.source("t").option("username", "READER");
        Jobs.copy(reader.option("password", "right"), target.sink());
        target.holdsNumbered(3);
        assertThatThrownBy(() -> Jobs.copy(reader.option("username", "NOBODY"), target.sink()))
                .hasMessageContaining("Wrong user name");
    }

    @Test
    void aModeIsCheckedWhereTheDatabaseHasModes() {
        Db dameng = new StandIns.DamengAsOracle().open();
        assertThatThrownBy(() -> Jobs.copy(source.source("t"), dameng.sink().compatibleMode("pg")))
                .hasMessageContaining("compatibleMode is one of [oracle, mysql] here, not pg");
        assertThat(Jobs.copy(source.source("t"), dameng.sink().compatibleMode("Oracle")))
                .isEqualTo(3);
    }

    @Test
    void aModeGetsANoticeElsewhere() {
        assertThat(Jobs.warnings(() -> Jobs.copy(source.source("t").compatibleMode("mysql"), target.sink())))
                .anyMatch(told -> told.startsWith("compatibleMode=mysql is replaced"));
        target.holdsNumbered(3);
    }

    @Test
    void millisecondsWinOverSeconds() {
        Jobs.copy(
                Spy.on(source, calls::add)
                        .source("t")
                        .option("networkTimeoutSec", "77")
                        .option("socketTimeoutMs", "12345"),
                target.sink());
        assertThat(calls).contains("setNetworkTimeout 12345").doesNotContain("setNetworkTimeout 77000");
    }

    @Test
    void anIdleConnectionIsCheckedWithinTheTimeGiven() {
        SinkBuilder sink = Spy.on(source, calls::add).sink().table("t").connectionCheckTimeoutSec(7);
        Jobs.with(context -> {
            Jobs.await(Duration.ofSeconds(20), () -> {
                context.createProducerTemplate().requestBody(sink.resolve(context), Map.of("id", 1, "name", "x"));
                // The pool trusts a connection that was used in the last half second.
                LockSupport.parkNanos(600_000_000);
                return calls.contains("isValid 7");
            });
            return null;
        });
        assertThat(calls).contains("isValid 7").doesNotContain("isValid 30");
    }

    @ParameterizedTest
    @ValueSource(strings = {"accessKeyId", "secretAccessKey", "region"})
    void auroraDsqlIsRefusedBeforeConnecting(String option) {
        assertThatThrownBy(() ->
                        Jobs.copy(Spy.on(source, calls::add).source("t").option(option, "made-up"), target.sink()))
                .hasMessageContainingAll(option, "Aurora DSQL")
                .hasMessageNotContaining("made-up");
        assertThat(calls).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"kerberosPrincipal", "kerberosKeytabPath"})
    void kerberosNeedsBothPrincipalAndKeytab(String only) {
        assertThatThrownBy(() -> Jobs.copy(
                        source.source("t").option("useKerberos", "true").option(only, "x"), target.sink()))
                .hasMessageContaining("useKerberos needs kerberosPrincipal and kerberosKeytabPath");
    }

    @Test
    void aPrincipalAloneGetsANotice() {
        assertThat(Jobs.warnings(() -> Jobs.copy(source.source("t").option("kerberosPrincipal", "ann"), target.sink())))
                .contains("kerberosPrincipal has no effect without useKerberos=true");
        target.holdsNumbered(3);
    }

    @Test
    void aFailedKerberosLoginNeverReachesTheDatabase(@TempDir Path folder) throws IOException {
        // With no key and no KDC named or looked up, the login fails inside the JVM.
        Path settings = Files.writeString(
                folder.resolve("krb5.conf"),
                "[libdefaults]\ndefault_realm = LAB.INVALID\ndns_lookup_kdc = false\ndns_lookup_realm = false\n");
        String keytab = folder.resolve("absent.keytab").toString();
        SourceBuilder from = Spy.on(source, calls::add)
                .source("t")
                .option("useKerberos", "true")
                .option("kerberosPrincipal", "ann@LAB.INVALID")
                .option("kerberosKeytabPath", keytab)
                .krb5Path(settings.toString());
        String property = "java.security.krb5.conf";
        String before = System.getProperty(property);
        try {
            assertThatThrownBy(() -> Jobs.copy(from, target.sink()))
                    .hasMessageContaining("the Kerberos login of ann@LAB.INVALID with " + keytab + " failed");
            assertThat(System.getProperty(property)).isEqualTo(settings.toString());
            assertThat(calls).isEmpty();
        } finally {
            System.getProperties().compute(property, (name, value) -> before);
        }
    }
}
