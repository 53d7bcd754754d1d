package io.jdbcsync.lab;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;

/** H2's driver, which tells a test of each call on a connection or statement, and lets it fail the call. */
public final class Spy extends org.h2.Driver {
    private static final Map<String, Listener> LISTENERS = new ConcurrentHashMap<>();

    /** Hears a call as its method's name and its last argument, with a space between them. */
    public interface Listener {
        void before(String call) throws SQLException;
    }

    /** The same H2 database, reached through this driver. */
    public static Db on(Db h2, Listener listener) {
        LISTENERS.put(h2.url(), listener);
        return new Db(h2.url(), Map.of("driver", Spy.class.getName()));
    }

    @Override
    public Connection connect(String url, Properties info) throws SQLException {
        return heard(super.connect(url, info), Connection.class, LISTENERS.get(url));
    }

    private static <T> T heard(Object inner, Class<T> type, Listener listener) {
        return type.cast(Proxy.newProxyInstance(
                Spy.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    listener.before(
                            method.getName() + (arguments == null ? "" : " " + arguments[arguments.length - 1]));
                    try {
                        Object result = method.invoke(inner, arguments);
                        return result instanceof Statement && Statement.class.isAssignableFrom(method.getReturnType())
                                ? heard(result, method.getReturnType(), listener)
                                : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
