package io.jdbcsync.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashGroupsTest {
    /** Keys that share their first bits fill one file, which is then cut finer. */
    @ParameterizedTest
    @CsvSource({"0, 0", "5000, 0", "210000, 6", "210000, 40"})
    void groupsAreThoseOfASortedMap(int entries, int sharedBits) {
        Random random = new Random(entries + sharedBits);
        long[] keys = random.longs(500).map(key -> key >>> sharedBits).toArray();
        List<HashGroups.Entry> all = Stream.generate(() -> new HashGroups.Entry(
                        keys[random.nextInt(keys.length)], random.nextInt(3), random.nextBoolean()))
                .limit(entries)
                .toList();
        Map<Long, Map<HashGroups.Entry, Long>> expected = new TreeMap<>(Long::compareUnsigned);
        all.forEach(entry ->
                expected.computeIfAbsent(entry.key(), key -> new HashMap<>()).merge(entry, 1L, Long::sum));
        List<Map<HashGroups.Entry, Long>> found = new ArrayList<>();
        try (HashGroups groups = new HashGroups()) {
            all.parallelStream().forEach(entry -> groups.add(entry.key(), entry.value(), entry.first()));
            groups.forEach(found::add);
        }
        assertThat(found).isEqualTo(List.copyOf(expected.values()));
    }
}
