package io.jdbcsync.cli;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * What the launcher runs once, so that the JVM can archive the classes that a copy needs and start faster. It has no
 * server to copy from, so it loads what one would need, and prints their lambdas as lines for the JVM's list of classes.
 */
public final class Training {
    private static final Pattern JARS = Pattern.compile(
            ".*[/\\\\](camel-jdbcsync|postgresql|mariadb-java-client|mysql-connector-j|HikariCP)-[^/\\\\]*");
    private static final Pattern CLASSES = Pattern.compile("(?!.*/(x|xdevapi)/)(io|org|com)/.*\\.class");
    // Java 17 crashes over a lambda whose class it cannot archive, such as one that needs a signed or an absent jar.
    private static final Pattern COMMON = Pattern.compile(
            "(?!.*(Binlog|Logged|Carrier))io/jdbcsync/(connection|data|dialect(/mysql|/postgresql)?|ledger|options|plan|read|run|verify|write)/[^/]*"
                    + "|io/jdbcsync/cli/Main.class|org/postgresql/(Driver|core/|jdbc/|util/).*|org/mariadb/jdbc/([A-Z]|client/impl/|message/).*");
    // Sockets, TLS and logins.
    private static final List<String> NETWORK = List.of(
            "java/net",
            "java/security",
            "javax/crypto",
            "javax/net",
            "com/sun/crypto/provider",
            "sun/net",
            "sun/nio/ch",
            "sun/security");
    private static final List<String> KINDS = List.of(
            "REF_invokeVirtual",
            "REF_invokeStatic",
            "REF_invokeSpecial",
            "REF_newInvokeSpecial",
            "REF_invokeInterface");

    private Training() {}

    public static void main(String[] arguments) throws IOException {
        Console.install();
        Engine.warmUp();
        int code = Main.run("demo");
        if (code == 0) {
            code = Main.run("copy", "--from", DemoCommand.SHOP, "--to", DemoCommand.WAREHOUSE, "--table", "customers");
        }
        for (String jar : System.getProperty("java.class.path", "").split(File.pathSeparator, -1)) {
            if (JARS.matcher(jar).matches()) {
                try (JarFile classes = new JarFile(jar)) {
                    for (JarEntry entry : Collections.list(classes.entries())) {
                        if (CLASSES.matcher(entry.getName()).matches()
                                && load(entry.getName())
                                && COMMON.matcher(entry.getName()).matches()) {
                            printLambdas(new ClassReader(classes.getInputStream(entry)));
                        }
                    }
                }
            }
        }
        Path base = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base");
        for (String folder : NETWORK) {
            try (Stream<Path> files = Files.walk(base.resolve(folder))) {
                files.map(file -> base.relativize(file).toString())
                        .filter(name -> name.endsWith(".class"))
                        .forEach(Training::load);
            }
        }
        System.exit(code);
    }

    private static boolean load(String file) {
        try {
            Class.forName(file.replace(".class", "").replace('/', '.'), false, Training.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException | LinkageError optional) {
            // It needs a library that is not shipped.
            return false;
        }
    }

    private static void printLambdas(ClassReader code) {
        MethodVisitor printer = new MethodVisitor(Opcodes.ASM9) {
            @Override
            public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
                if (bootstrap.getName().equals("metafactory")) {
                    Console.OUT.println(Arrays.stream(arguments)
                            .map(Training::spell)
                            .collect(Collectors.joining(
                                    " ", String.join(" ", "@lambda-proxy", code.getClassName(), name, type, ""), "")));
                }
            }
        };
        code.accept(
                new ClassVisitor(Opcodes.ASM9) {
                    @Override
                    public MethodVisitor visitMethod(
                            int access, String name, String type, String signature, String[] thrown) {
                        return printer;
                    }
                },
                ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    }

    private static String spell(Object argument) {
        return argument instanceof Handle method
                ? String.join(
                        " ",
                        KINDS.get(method.getTag() - Opcodes.H_INVOKEVIRTUAL),
                        method.getOwner(),
                        method.getName(),
                        method.getDesc())
                : argument.toString();
    }
}
