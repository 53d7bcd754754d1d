package io.jdbcsync.options;

import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where the secrets stand in a URL. People leave a password's punctuation unescaped, so in doubt it is the longer. */
final class UrlSecrets {
    private static final Pattern NAMED =
            Pattern.compile("(?i)(?<![\\w.-])(?=[\\w.-]*?" + Secrets.NAME + "\\s*=)[\\w.-]++\\s*=");
    private static final Pattern WRAPPED =
            Pattern.compile("(?s)\\{(?:[^}]++|}})*+}|\"[^\"]*+\"|'[^']*+'|RAW\\(.*?\\)(?=&|$)|RAW\\{.*?}(?=&|$)");
    private static final Pattern USER = Pattern.compile("(?i)://[^/:?;\\[(]*+:"
            + "|(?:oracle:\\w+|:thin|:oci8?):[^/:@]++/"
            + "|^(?!jdbc|file:|ref:|oracle:)[^/:@=]++[:/](?!/)");
    private static final Pattern SETTING = Pattern.compile("[?;&:][\\w.-]++=|$");
    private static final Pattern HOST = Pattern.compile("@(?://|[\\w.-]++(?::\\d|/))");
    private static final Pattern PORT = Pattern.compile("\\d++[/?;,:]");
    private static final Pattern NEXT_FOLDER = Pattern.compile(",(?=(file|ftps?|sftp):)|\\z");

    private UrlSecrets() {}

    /** The values of settings such as {@code password=}. */
    static BitSet named(String url) {
        BitSet secret = new BitSet();
        for (Matcher name = NAMED.matcher(url); name.find(); ) {
            // Only the separator that this driver uses ends the value, and only where another setting follows.
            String end = switch (name.start() == 0 ? ' ' : url.charAt(name.start() - 1)) {
                case '?', '&' -> "&(?=[\\w.-]++=|(?i:(use)?ssl)(&|$)|$)";
                case ';', ':' -> ";(?=[\\w. -]++=|\\s*$)";
                case '(', ',', '/' -> ",(?=[\\w.-]++=)|\\)(?=[(/,?\\]]|$)";
                default -> "[\\s;]++(?=[\\w.-]++=)";
            };
            Matcher wrapped = WRAPPED.matcher(url).region(name.end(), url.length());
            int from = wrapped.lookingAt() ? wrapped.end() : name.end();
            secret.set(name.end(), first(Pattern.compile(end + "|" + NEXT_FOLDER), url, from));
        }
        return secret;
    }

    /** The passwords of {@code user:password@host}, and of Oracle's {@code user/password@host}. */
    static BitSet beforeHost(String url) {
        BitSet secret = new BitSet();
        for (Matcher user = USER.matcher(url); user.find(); ) {
            Matcher wrapped = WRAPPED.matcher(url).region(user.end(), url.length());
            int at = url.indexOf('@', wrapped.lookingAt() ? wrapped.end() : user.end());
            int end = first(NEXT_FOLDER, url, user.end());
            // After host:port, an @ belongs to a setting, or to a path if the user's name came earlier.
            boolean isPort = PORT.matcher(url).region(user.end(), end).lookingAt()
                    && (first(SETTING, url, user.end()) < at || user.group().contains("@"));
            if (at >= 0 && at < end && !isPort) {
                secret.set(user.end(), url.lastIndexOf('@', Math.min(end, first(SETTING, url, at))));
                // What looked like a setting was more of the password if a host follows it.
                HOST.matcher(url).region(at, end).results().forEach(host -> secret.set(user.end(), host.start()));
            }
        }
        return secret;
    }

    private static int first(Pattern pattern, String text, int from) {
        Matcher found = pattern.matcher(text);
        return found.find(from) ? found.start() : text.length();
    }
}
