package io.jdbcsync.history;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One target table around one command, in the columns that the job writes. */
record Flow(Job job, Place place, String source, Content wanted, Content before, Content after) {
    static List<Flow> of(Job job, Map<Place, Content> before, Map<Place, Content> after) {
        return job.places().entrySet().stream()
                .map(entry -> {
                    Content source = before.get(new Place(Place.SOURCE, entry.getValue()));
                    List<String> columns = job.columns(source.columns());
                    List<Map<String, String>> rows = source.rows().stream()
                            .filter(row -> job.passes(Content.id(row)))
                            .map(job::transform)
                            .toList();
                    return new Flow(
                            job,
                            entry.getKey(),
                            entry.getValue(),
                            new Content(columns, rows, source.keyed(), false).only(columns),
                            before.getOrDefault(entry.getKey(), Content.ABSENT).only(columns),
                            after.getOrDefault(entry.getKey(), Content.ABSENT).only(columns));
                })
                .toList();
    }

    Set<Integer> ids() {
        Set<Integer> ids = wanted.ids();
        ids.addAll(before.ids());
        ids.addAll(after.ids());
        return ids;
    }

    boolean isRight(int id) {
        return after.rows(id).equals(wanted.rows(id));
    }

    boolean isKept(int id) {
        return after.rows(id).equals(before.rows(id));
    }

    /** Whether the row is within the job's filter, and not from the other source table. */
    boolean owns(int id) {
        return job.passes(id) && (id > Job.OTHER) == source.equals("other");
    }

    /** Whether a rule of the target stands in the row's way: its CHECK, its unique code, or a missing parent. */
    boolean isBlocked(int id, Map<Place, Content> all) {
        Content parents = all.get(new Place(place.db(), "parent"));
        return wanted.rows(id).stream()
                .anyMatch(row -> (after.guarded() && row.get("code").equals(String.valueOf(Content.REFUSED)))
                        || Stream.concat(before.rows().stream(), after.rows().stream())
                                .anyMatch(held -> Content.id(held) != id
                                        && row.get("code").equals(held.get("code")))
                        || (source.equals("child")
                                && parents != null
                                && !parents.ids().contains(Integer.valueOf(row.get("owner_id")))));
    }

    String show(int id) {
        return place + " id " + id + " was " + before.rows(id) + ", is " + after.rows(id) + ", and the job describes "
                + wanted.rows(id);
    }
}
