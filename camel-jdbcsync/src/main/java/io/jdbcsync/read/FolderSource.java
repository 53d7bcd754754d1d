package io.jdbcsync.read;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.jdbcsync.data.Json;
import io.jdbcsync.data.Names;
import io.jdbcsync.data.SyncException;
import io.jdbcsync.data.TableName;
import io.jdbcsync.options.Options;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.camel.util.json.JsonObject;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Folders of CSV files as a job's source. Each file is one chunk, and is loaded once. */
public final class FolderSource implements Source {
    private static final Logger LOG = LoggerFactory.getLogger(FolderSource.class);

    private final List<Folder> folders;
    private final Options options;
    private final Predicate<String> wanted;

    public FolderSource(List<Folder> folders, Options options) {
        this.folders = folders;
        this.options = options;
        try {
            wanted = Pattern.compile(
                            requireNonNullElse(options.source().getInclude(), ".*\\.[ct]sv"), Pattern.CASE_INSENSITIVE)
                    .asMatchPredicate();
            Charset.forName(options.source().getCharset());
        } catch (IllegalArgumentException e) {
            throw SyncException.mistake((e instanceof PatternSyntaxException
                            ? "include is not a regular expression: "
                            : "charset is unknown: ")
                    + e.getMessage());
        }
    }

    @Override
    public List<@Nullable Object> identity() {
        return Arrays.asList(
                folders.stream().map(Folder::address).sorted().toList(),
                options.connection().getTable(),
                Names.list(options.source().getColumns()));
    }

    @Override
    public String label() {
        return "files from " + folders.stream().map(Folder::address).collect(joining(", "));
    }

    @Override
    public @Nullable String clusterObstacle() {
        return folders.stream()
                .map(Folder::address)
                .filter(address -> address.startsWith("file:"))
                .findFirst()
                .map(address -> address + " is a folder of this machine; serve it by sftp: or ftp:")
                .orElse(null);
    }

    @Override
    public boolean isCumulative() {
        return true;
    }

    /** @param marks the size of each file that has been loaded */
    @Override
    public Reading plan(Map<String, String> marks) {
        List<TablePlan> files = new ArrayList<>();
        Map<String, String> fresh = new TreeMap<>();
        for (Folder folder : folders) {
            String table = requireNonNullElse(
                    options.connection().getTable(),
                    folder.address().replaceFirst("/+$", "").replaceFirst(".*[/:]", ""));
            new TreeMap<>(folder.list()).forEach((path, size) -> {
                String place = folder.address() + "/" + path;
                String id = place.length() <= 200 ? place : Names.digest(place);
                if (marks.containsKey(id) && !marks.get(id).equals(size.toString())) {
                    LOG.warn("{} has changed since it was loaded, and is not loaded again", place);
                } else if (!marks.containsKey(id)
                        && size > 0
                        && wanted.test(path.replaceFirst(".*/", ""))
                        && fresh.put(id, size.toString()) == null) {
                    CsvFile.open(folder, path, id, TableName.of(table), options.source())
                            .ifPresent(files::add);
                }
            });
        }
        if (files.isEmpty() && marks.isEmpty()) {
            LOG.warn(
                    "{} has no file with a header whose name matches include",
                    label().substring("files from ".length()));
        }
        return Reading.of(Json.of("loaded", marks, "new", fresh).toJson(), files);
    }

    /** The folders are listed again: a bad file may have been mended or taken away, and new ones may have come. */
    @Override
    public Reading resume(String plan) {
        return plan(marks(plan, false));
    }

    @Override
    public Map<String, String> marks(String plan, boolean finished) {
        JsonObject stored = Json.object(plan);
        Map<String, String> marks = new TreeMap<>(stored.<Map<String, String>>getMap("loaded"));
        if (finished) {
            marks.putAll(stored.<Map<String, String>>getMap("new"));
        }
        return marks;
    }
}
