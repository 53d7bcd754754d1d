package io.jdbcsync.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.jdbcsync.data.Kind;
import io.jdbcsync.data.Type;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OutlineTest {
    @Test
    void itIsReadBackWholeFromOneLineWhateverTheNames() {
        Random random = new Random(1);
        for (Kind kind : Kind.values()) {
            String name = "a\n\"\\\t中😀" + (char) random.nextInt(32);
            Type type = Type.of(kind, random.nextLong(1L << 40), random.nextInt(-5, 40));
            for (Type.Trait trait : Type.Trait.values()) {
                type = type.with(trait, random.nextBoolean());
            }
            Outline outline = new Outline(
                    List.of(Map.of(Outline.PLACE, name), Map.of(Outline.PLACE, "")),
                    Map.of(name, new Outline.Table(name, "s:1", Map.of(name, type), Set.of(name, "b"), Set.of("t"))));
            String stored = outline.text() + "\nthe source's\nown";
            assertThat(Outline.parse(stored)).isEqualTo(outline);
            assertThat(Outline.source(stored)).isEqualTo("the source's\nown");
        }
    }

    @Test
    void storedTextOfFormatTwoStaysReadable() {
        String stored =
                "{\"format\":2,\"producers\":[{\"place\":\"p\"}],\"tables\":{\"t\":[\"w\",\"s:1\",{\"id\":[\"INTEGER\",32,0,[\"UNSIGNED\"]]},[\"id\"],[\"u\"]]}}\n";
        Outline.Table table = new Outline.Table(
                "w", "s:1", Map.of("id", Type.integer(32).with(Type.Trait.UNSIGNED)), Set.of("id"), Set.of("u"));
        assertThat(Outline.parse(stored)).isEqualTo(new Outline(List.of(Map.of("place", "p")), Map.of("t", table)));
    }

    @Test
    void aPlanOfFormatOneIsAllTheSources() {
        String stored = "{\"tables\":[]}\nmore";
        assertThat(Outline.parse(stored)).isNull();
        assertThat(Outline.source(stored)).isEqualTo(stored);
    }
}
