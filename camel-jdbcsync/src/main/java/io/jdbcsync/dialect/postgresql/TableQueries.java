package io.jdbcsync.dialect.postgresql;

import java.util.List;

/** The {@link PostgresInventory}'s queries for what belongs to a table or a view. */
final class TableQueries {
    /** The source's tables, their partitions at any depth, and the schema's views. */
    static final String RELATIONS = """
        tree (id, owner, parent, depth) AS (
          SELECT c.oid, relname::text, 0::oid, 0 FROM pg_class c WHERE relnamespace = @schema
            AND (relname = ANY (@copied) OR relkind IN ('v', 'm') AND @own(c))
          UNION ALL SELECT inhrelid, owner, inhparent, depth + 1 FROM tree JOIN pg_inherits ON inhparent = id
            JOIN pg_class c ON c.oid = inhrelid WHERE #since 10 relispartition #else false #end),
        rel AS (
          SELECT tree.*, c.*, nspname::text AS home, id::regclass::text AS q, c.tableoid AS class, owner <> ALL (@copied) AS viewed,
            ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = id AND relkind = 'r' AND #since 10 true #else false #end) AS heirs
          FROM tree JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace),
        col AS (
          SELECT r.*, a.*, d.tableoid AS defclass, d.oid AS defid, pg_get_expr(adbin, adrelid) AS expression,
            #since 12 attgenerated::text #else NULL::text #end AS computed, format('ALTER TABLE ONLY %s ALTER %I', q, attname) AS changing
          FROM rel r JOIN pg_attribute a ON attrelid = id AND attnum > 0 AND NOT attisdropped
          LEFT JOIN pg_attrdef d ON adrelid = id AND adnum = attnum)""";

    private static final String DEFAULTS = """
        SELECT CASE WHEN computed IN ('s', 'v') THEN 'GENERATED' WHEN viewed THEN 'OTHER' ELSE 'DEFAULT' END, owner, attname,
          attname::text || ARRAY(SELECT a.attname::text FROM pg_attribute a WHERE a.attrelid = id AND a.attnum <> c.attnum AND a.attnum > 0 AND a.attnum IN (
            SELECT refobjsubid FROM pg_depend WHERE refclassid = class AND refobjid = id
              AND (classid, objid, objsubid) IN ((defclass, defid, 0), (class, id, c.attnum))) ORDER BY a.attnum),
          CASE WHEN computed IN ('s', 'v') THEN format('GENERATED ALWAYS AS (%s) %s', expression, way)
            WHEN viewed THEN format('ALTER VIEW %s ALTER %I SET DEFAULT %s', q, attname, expression) ELSE 'DEFAULT ' || expression END,
          CASE WHEN computed IN ('s', 'v') THEN ARRAY[expression, way] WHEN viewed THEN ARRAY['VIEW'] ELSE ARRAY[expression] END,
          ARRAY[defclass, defid] || CASE WHEN computed = 's' AND #since 15 false #else true #end THEN ARRAY[class, id] END, @none
        FROM (SELECT *, CASE computed WHEN 'v' THEN 'VIRTUAL' ELSE 'STORED' END AS way FROM col) c
        WHERE depth = 0 AND expression IS NOT NULL AND (viewed OR expression NOT LIKE 'nextval(%') ORDER BY id, attnum""";

    /** Enums, domains and collations, as columns have them. */
    private static final String COLUMN_TYPES = """
        SELECT CASE typtype WHEN 'e' THEN 'ENUM' ELSE 'DOMAIN' END, owner, attname, ARRAY[attname::text],
          CASE typtype WHEN 'e' THEN format('%s AS ENUM (%s)', t.oid::regtype, @labels(t.oid))
            ELSE concat_ws(' ', t.oid::regtype, 'AS', format_type(typbasetype, typtypmod), 'DEFAULT ' || pg_get_expr(typdefaultbin, 0),
              CASE WHEN typnotnull THEN 'NOT NULL' END, (SELECT string_agg(pg_get_constraintdef(oid), ' ') FROM pg_constraint WHERE contypid = t.oid AND contype = 'c')) END,
          CASE WHEN typtype = 'e' THEN ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder)
            WHEN typbasetype < @first THEN ARRAY[coalesce(pg_get_expr(typdefaultbin, 0), ''), CASE WHEN typnotnull THEN 'NOT NULL' ELSE '' END]
              || ARRAY(SELECT pg_get_expr(conbin, 0) FROM pg_constraint WHERE contypid = t.oid AND contype = 'c' AND convalidated ORDER BY conname) END, @none, @none
        FROM col JOIN pg_type t ON t.oid = atttypid WHERE depth = 0 AND NOT viewed AND t.oid >= @first AND (typtype = 'e' OR typtype = 'd' AND (
          typnotnull OR typdefaultbin IS NOT NULL OR EXISTS (SELECT 1 FROM pg_constraint WHERE contypid = t.oid)))
        UNION ALL
        SELECT 'COLLATION', owner, attname, ARRAY[attname::text], 'COLLATE ' || @collation(attcollation), NULL, @none, ARRAY['pg_collation'::regclass::oid, attcollation]
        FROM col JOIN pg_type t ON t.oid = atttypid WHERE depth = 0 AND NOT viewed AND attcollation <> typcollation""";

    /** What a partition has of its own must not be taken for its table's, and so counts as partitioning. */
    private static final String CONSTRAINTS = """
        SELECT CASE WHEN apart THEN 'PARTITIONING' WHEN contype = 'c' THEN 'CHECK' ELSE 'FOREIGN_KEY' END, owner,
          CASE WHEN depth > 0 THEN relname || '.' || conname ELSE conname END, @columns(id, conkey),
          format('ALTER TABLE %s ADD CONSTRAINT %I %s', q, conname, body),
          CASE WHEN apart THEN ARRAY[CASE contype WHEN 'c' THEN 'CHECK' ELSE 'REFERENCE' END, home, relname::text]
            WHEN contype = 'c' THEN ARRAY[pg_get_expr(conbin, id)] || CASE WHEN NOT convalidated THEN ARRAY['NOT VALID'] END
            ELSE regexp_replace(body, '^(("[^"]*"|[^")])*[)]){2}', ' ') || @columns(confrelid, confkey) END,
          ARRAY[keyclass, keyid], CASE WHEN contype = 'f' THEN ARRAY[class, confrelid] END || @heirs(contype = 'f' OR connoinherit)
        FROM (SELECT r.*, k.*, k.tableoid AS keyclass, k.oid AS keyid, pg_get_constraintdef(k.oid) AS body,
            depth > 0 OR #since 10 EXISTS (SELECT 1 FROM pg_class p WHERE p.oid = confrelid AND p.relispartition AND p.relname <> ALL (@copied)) #else false #end AS apart
          FROM rel r JOIN pg_constraint k ON conrelid = id WHERE contype IN ('c', 'f') AND (depth = 0 OR conislocal)
            #since 11 AND NOT EXISTS (SELECT 1 FROM pg_constraint o WHERE o.oid = k.conparentid AND (depth > 0 OR o.conrelid = id)) #else #end) k
        ORDER BY depth, keyid""";

    /** An index on a table with heirs does not reach their rows, so a unique one holds only where they stay apart. */
    private static final String INDEXES = """
        , ix AS (
          SELECT r.*, i.*, x.relname AS index, x.reloptions AS options, k.tableoid AS keyclass, k.oid AS keyid, contype,
            pg_get_indexdef(indexrelid) AS body, #since 11 indnkeyatts #else indnatts #end AS width,
            (SELECT ARRAY[s.nspname::text, p.relname::text] FROM pg_inherits JOIN pg_class p ON p.oid = inhparent
              JOIN pg_namespace s ON s.oid = p.relnamespace WHERE inhrelid = indexrelid AND depth > 0) AS whole,
            pg_get_indexdef(indexrelid) ~ ' COLLATE ' #since 15 OR indnullsnotdistinct #else #end AS peculiar,
            indexprs IS NOT NULL OR indpred IS NOT NULL AS computed,
            (SELECT amname FROM pg_am WHERE oid = x.relam) IN ('btree', 'ubtree') AND indimmediate #since 11 AND indnatts = indnkeyatts #else #end
              AND NOT EXISTS (SELECT 1 FROM pg_opclass WHERE oid = ANY (indclass) AND NOT opcdefault) AS common
          FROM rel r JOIN pg_index i ON indrelid = id AND indisvalid JOIN pg_class x ON x.oid = indexrelid
          LEFT JOIN pg_constraint k ON conrelid = id AND conindid = indexrelid AND contype IN ('p', 'u', 'x')),
        sorted AS (
          SELECT *, CASE WHEN whole IS NOT NULL THEN 'DETAIL' WHEN depth > 0 THEN 'PARTITIONING' WHEN viewed THEN 'INDEX' WHEN contype = 'x' THEN 'EXCLUSION'
            WHEN indisunique AND NOT indisprimary AND (computed OR peculiar) THEN 'UNIQUE'
            WHEN common AND NOT computed AND NOT peculiar AND 0 = ALL (indoption) THEN 'DETAIL' ELSE 'INDEX' END AS kind FROM ix)
        SELECT kind, owner, index,
          ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = id AND attnum > 0 AND (attnum = ANY (indkey) OR attnum IN (
            SELECT refobjsubid FROM pg_depend WHERE classid = class AND objid = indexrelid AND refobjid = id))
            ORDER BY (SELECT min(n) FROM generate_series(0, indnatts - 1) n WHERE indkey[n] = attnum), attnum),
          concat_ws(@then,
            CASE WHEN keyid IS NOT NULL THEN format('ALTER TABLE %s ADD CONSTRAINT %I %s', q, index, pg_get_constraintdef(keyid))
              ELSE replace(body, format(' %I ON ONLY %s ', index, q), format(' %I ON %s ', index, q)) END,
            CASE WHEN @carry AND contype IN ('p', 'u') AND options IS NOT NULL THEN format('ALTER INDEX %s SET (%s)', indexrelid::regclass, @options(options)) END,
            CASE WHEN @carry AND indisclustered THEN format('ALTER TABLE %s CLUSTER ON %I', q, index) END,
            CASE WHEN @carry AND #since 10 indisreplident #else false #end THEN format('ALTER TABLE ONLY %s REPLICA IDENTITY USING INDEX %I', q, index) END),
          CASE WHEN whole IS NOT NULL THEN ARRAY['ATTACHED', home, relname::text] || whole
            WHEN kind IN ('DETAIL', 'PARTITIONING') THEN ARRAY['INDEX', home, relname::text]
            WHEN common AND NOT peculiar AND NOT viewed AND (kind = 'UNIQUE' OR kind = 'INDEX' AND NOT indisunique) THEN pg_get_expr(indpred, id) || ARRAY(
              SELECT concat(pg_get_indexdef(indexrelid, n + 1, false), CASE indoption[n] WHEN 3 THEN ' DESC' WHEN 1 THEN ' DESC NULLS LAST' WHEN 2 THEN ' NULLS FIRST' END)
              FROM generate_series(0, width - 1) n ORDER BY n) END,
          ARRAY[class, indexrelid] || CASE WHEN keyid IS NOT NULL THEN ARRAY[keyclass, keyid] END, @heirs(indisunique OR contype = 'x')
        FROM sorted WHERE @carry OR kind <> 'DETAIL' ORDER BY depth, indexrelid""";

    private static final String CASE_BLIND = """
        SELECT 'CASE_BLIND', owner, x.relname, @columns(id, indkey), pg_get_indexdef(indexrelid),
          ARRAY(SELECT (SELECT CASE typname WHEN 'citext' THEN typname::text END FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
            WHERE attrelid = id AND attnum = n) FROM unnest(indkey) n), @none, @none
        FROM rel JOIN pg_index ON indrelid = id AND indisunique AND indisvalid AND indexprs IS NULL AND indpred IS NULL JOIN pg_class x ON x.oid = indexrelid
        WHERE depth = 0 AND NOT viewed AND EXISTS (SELECT 1 FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
          WHERE attrelid = id AND attnum = ANY (indkey) AND typname = 'citext')""";

    private static final String TRIGGERS = """
        , act AS (
          SELECT id, 'TRIGGER'::text AS kind, tgname AS name, pg_get_triggerdef(t.oid) AS body, tgenabled AS enabled, ARRAY[t.tableoid, t.oid] AS keys
          FROM rel JOIN pg_trigger t ON tgrelid = id WHERE NOT tgisinternal #since 13 AND (tgparentid = 0 OR depth = 0) #else #end
          UNION ALL SELECT id, 'RULE', rulename, rtrim(pg_get_ruledef(w.oid), ';'), ev_enabled, ARRAY[w.tableoid, w.oid]
          FROM rel JOIN pg_rewrite w ON ev_class = id WHERE rulename <> '_RETURN'
          #since 10
          UNION ALL SELECT id, 'POLICY', polname, concat_ws(' ', format('CREATE POLICY %I ON %s', polname, q), CASE WHEN NOT polpermissive THEN 'AS RESTRICTIVE' END,
            CASE polcmd WHEN 'r' THEN 'FOR SELECT' WHEN 'a' THEN 'FOR INSERT' WHEN 'w' THEN 'FOR UPDATE' WHEN 'd' THEN 'FOR DELETE' END,
            (SELECT 'TO ' || string_agg(n::regrole::text, ', ') FROM unnest(polroles) n WHERE n <> 0),
            (SELECT format('USING (%s)', pg_get_expr(polqual, id)) WHERE polqual IS NOT NULL),
            (SELECT format('WITH CHECK (%s)', pg_get_expr(polwithcheck, id)) WHERE polwithcheck IS NOT NULL)), 'O', ARRAY[p.tableoid, p.oid]
          FROM rel JOIN pg_policy p ON polrelid = id
          UNION ALL SELECT id, 'POLICY', 'row level security', format('ALTER TABLE %s %s', q, concat_ws(', ',
            CASE WHEN relrowsecurity THEN 'ENABLE ROW LEVEL SECURITY' END, CASE WHEN relforcerowsecurity THEN 'FORCE ROW LEVEL SECURITY' END)), 'O', NULL
          FROM rel WHERE relrowsecurity OR relforcerowsecurity
          #else #end)
        SELECT CASE WHEN depth > 0 THEN 'PARTITIONING' ELSE kind END, owner, CASE WHEN depth > 0 THEN relname || '.' || name ELSE name END, NULL::text[],
          concat_ws(@then, body, CASE WHEN enabled <> 'O' THEN format('ALTER TABLE %s %s %s %I', q,
            CASE enabled WHEN 'D' THEN 'DISABLE' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'ENABLE ALWAYS' END, kind, name) END),
          CASE WHEN depth > 0 THEN ARRAY['TRIGGER', home, relname::text] END, keys, @none
        FROM act JOIN rel USING (id) ORDER BY depth, id, name""";

    private static final String VIEWS = """
        SELECT 'VIEW', owner, owner, NULL::text[],
          concat('CREATE ', CASE relkind WHEN 'm' THEN 'MATERIALIZED ' END, 'VIEW ', q, CASE WHEN reloptions IS NOT NULL THEN format(' WITH (%s)', @options(reloptions)) END,
            ' AS', query, CASE WHEN relkind = 'm' AND NOT #since 10 relispopulated #else true #end THEN ' WITH NO DATA' END),
          CASE relkind WHEN 'v' THEN btrim(query) || ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = id AND attnum > 0 ORDER BY attnum) END,
          ARRAY[class, id] || (SELECT ARRAY[tableoid, oid] FROM pg_rewrite WHERE ev_class = id AND rulename = '_RETURN'), @none
        FROM (SELECT *, rtrim(pg_get_viewdef(id), ';') AS query FROM rel WHERE viewed) v ORDER BY id""";

    /** A partition's parts are its schema and name, its own partition key, its parent's schema and name, and its columns. */
    private static final String LAYOUT = """
        SELECT 'PARTITIONING', owner, 'partitions', ARRAY(SELECT DISTINCT unnest(@columns(p.id, partattrs)) FROM rel p JOIN pg_partitioned_table ON partrelid = p.id WHERE p.owner = r.owner
            UNION SELECT attname::text FROM rel p JOIN pg_depend ON classid = p.class AND objid = p.id AND refobjid = p.id AND deptype = 'i'
              JOIN pg_attribute ON attrelid = p.id AND attnum = objsubid WHERE p.owner = r.owner),
          concat_ws(@then, 'PARTITION BY ' || pg_get_partkeydef(id), (SELECT string_agg(concat_ws(' ', 'CREATE TABLE', p.q, 'PARTITION OF', p.parent::regclass,
            pg_get_expr(p.relpartbound, p.id), 'PARTITION BY ' || pg_get_partkeydef(p.id)), @then ORDER BY p.depth, p.id) FROM rel p WHERE p.owner = r.owner AND p.depth > 0)),
          ARRAY['PARTITION BY', pg_get_partkeydef(id)], ARRAY[class, id], @none
        FROM rel r WHERE depth = 0 AND relkind = 'p'
        UNION ALL
        SELECT 'DETAIL', owner, relname, NULL, pg_get_expr(relpartbound, id),
          ARRAY['PARTITION', home, relname::text, pg_get_partkeydef(id)] || (SELECT ARRAY[p.home, p.relname::text] FROM rel p WHERE p.id = r.parent LIMIT 1)
            || ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = id AND attnum > 0 AND NOT attisdropped ORDER BY attnum), @none, @none
        FROM (SELECT * FROM rel WHERE depth > 0 AND @carry ORDER BY depth, id) r
        UNION ALL
        SELECT 'PARTITIONING', owner, 'inheritance', NULL,
          format('INHERITS (%s)', (SELECT string_agg(inhparent::regclass::text, ', ' ORDER BY inhseqno) FROM pg_inherits WHERE inhrelid = id)),
          ARRAY['INHERITS'] || ARRAY(SELECT 'column ' || attname FROM pg_attribute WHERE attrelid = id AND NOT attislocal AND NOT attisdropped)
            || ARRAY(SELECT 'check ' || conname FROM pg_constraint WHERE conrelid = id AND contype = 'c' AND NOT conislocal),
          @none, ARRAY(SELECT unnest(ARRAY[class, inhparent]) FROM (SELECT * FROM pg_inherits WHERE inhrelid = id ORDER BY inhseqno) i)
        FROM rel WHERE NOT relispartition AND NOT viewed AND EXISTS (SELECT 1 FROM pg_inherits WHERE inhrelid = id)""";

    /** A sequence that only its own column draws on is part of that column. */
    private static final String COUNTERS = """
        SELECT 'DETAIL', owner, attname, ARRAY[attname::text], coalesce(expression, CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END),
          ARRAY[CASE WHEN expression IS NULL THEN 'IDENTITY' WHEN @serial(s) THEN 'SERIAL' ELSE 'DRAWS' END,
            (SELECT nspname::text FROM pg_namespace WHERE oid = s.relnamespace), s.relname::text, format_type(seqtypid, NULL), @bounds, obj_description(s.oid, 'pg_class')],
          @none, CASE WHEN NOT @serial(s) THEN ARRAY[class, s.oid] END
        FROM col c JOIN pg_sequence ON seqrelid = CASE WHEN attidentity IN ('a', 'd')
            THEN (SELECT objid FROM pg_depend WHERE classid = class AND refclassid = class AND refobjid = id AND refobjsubid = attnum AND deptype = 'i' AND objid <> id)
            WHEN expression LIKE 'nextval(%' THEN (SELECT min(refobjid) FROM pg_depend WHERE classid = defclass AND objid = defid AND refclassid = class AND refobjid <> id) END
        JOIN pg_class s ON s.oid = seqrelid WHERE depth = 0 AND NOT viewed""";

    /** The first detail brings the types of the table's columns into the job. The server sets the option pg_attver itself, as in 15.20. */
    private static final String SETTINGS = """
        , setting (id, name, columns, body, keys) AS (
          SELECT id, 'types'::name, NULL::text[], NULL::text, ARRAY[class, id] FROM rel WHERE depth = 0 AND NOT viewed
          UNION ALL SELECT id, 'options', NULL, format('ALTER TABLE %s SET (%s)', q, @options(options)), NULL
          FROM (SELECT id, q, reloptions || ARRAY(SELECT 'toast.' || unnest(t.reloptions) FROM pg_class t WHERE t.oid = r.reltoastrelid) AS options FROM rel r WHERE relkind = 'r') r
          WHERE options <> '{}'
          UNION ALL SELECT id, 'replica identity', NULL, format('ALTER TABLE ONLY %s REPLICA IDENTITY %s', q, CASE relreplident WHEN 'f' THEN 'FULL' ELSE 'NOTHING' END), NULL
          FROM rel WHERE relkind IN ('r', 'p') AND relreplident IN ('f', 'n')
          UNION ALL SELECT id, 'comment', NULL, format('COMMENT ON TABLE %s IS %L', q, obj_description(id, 'pg_class')), NULL
          FROM rel WHERE depth > 0 AND obj_description(id, 'pg_class') IS NOT NULL
          UNION ALL SELECT c.id, c.attname, ARRAY[c.attname::text], step, NULL
          FROM col c JOIN pg_type t ON t.oid = c.atttypid LEFT JOIN col p ON p.id = c.parent AND p.attname = c.attname, unnest(ARRAY[
            CASE WHEN c.attstorage <> typstorage OR c.attstorage <> p.attstorage THEN c.changing || ' SET STORAGE '
              || CASE c.attstorage WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' ELSE 'EXTENDED' END END,
            CASE WHEN c.attstattarget >= 0 THEN c.changing || ' SET STATISTICS ' || c.attstattarget END,
            (SELECT format('%s SET (%s)', c.changing, @options(own)) FROM (SELECT array_agg(o) AS own FROM unnest(c.attoptions) o WHERE o !~ '^pg_attver=') o WHERE own IS NOT NULL),
            #since 14 CASE WHEN c.attcompression IN ('p', 'l') THEN c.changing || ' SET COMPRESSION ' || CASE c.attcompression WHEN 'p' THEN 'pglz' ELSE 'lz4' END END, #else #end
            CASE WHEN c.attnotnull AND NOT p.attnotnull THEN format('ALTER TABLE %s ALTER %I SET NOT NULL', c.q, c.attname) END,
            CASE WHEN c.depth > 0 AND c.computed IS DISTINCT FROM 's' AND c.computed IS DISTINCT FROM 'v' AND c.expression IS DISTINCT FROM p.expression
              THEN format('ALTER TABLE %s ALTER %I %s', c.q, c.attname, coalesce('SET DEFAULT ' || c.expression, 'DROP DEFAULT')) END,
            CASE WHEN c.depth > 0 AND col_description(c.id, c.attnum) IS NOT NULL
              THEN format('COMMENT ON COLUMN %s.%I IS %L', c.q, c.attname, col_description(c.id, c.attnum)) END]) step
          WHERE step IS NOT NULL)
        SELECT 'DETAIL', owner, name, columns, body, ARRAY['SETTING', home, relname::text], keys, @none
        FROM setting JOIN rel USING (id) WHERE @carry OR body IS NULL ORDER BY depth, id""";

    /** A table is made unlogged only after the load, since a crash would empty it but not its receipts. */
    private static final String OTHERS = """
        , other (id, name, columns, body, keys, needs) AS (
          SELECT id, 'unlogged'::name, NULL::text[], format('ALTER TABLE %s SET UNLOGGED', q), @none, @none FROM rel WHERE relpersistence = 'u' AND relkind = 'r'
          UNION ALL SELECT id, 'tablespace', NULL, format('ALTER TABLE %s SET TABLESPACE %I', q, spcname), NULL, NULL FROM rel JOIN pg_tablespace s ON s.oid = reltablespace
          UNION ALL SELECT id, 'tablespace of ' || x.relname, NULL, format('ALTER INDEX %s SET TABLESPACE %I', x.oid::regclass, spcname), NULL, NULL
          FROM rel JOIN pg_index ON indrelid = id JOIN pg_class x ON x.oid = indexrelid JOIN pg_tablespace s ON s.oid = x.reltablespace
          UNION ALL SELECT id, 'access method', NULL, format('ALTER TABLE %s SET ACCESS METHOD %I', q, amname), NULL, NULL FROM rel JOIN pg_am m ON m.oid = relam WHERE amname <> 'heap'
          UNION ALL SELECT id, 'row type', NULL, format('ALTER TABLE %s OF %s', q, reloftype::regtype), ARRAY[class, id], NULL FROM rel WHERE reloftype <> 0
          UNION ALL SELECT id, stxname, @columns(id, stxkeys), concat_ws(@then, pg_get_statisticsobjdef(s.oid),
            #since 13 CASE WHEN stxstattarget >= 0 THEN format('ALTER STATISTICS %s.%I SET STATISTICS %s', stxnamespace::regnamespace, stxname, stxstattarget) END #else NULL #end),
            ARRAY[s.tableoid, s.oid], NULL FROM rel JOIN pg_statistic_ext s ON stxrelid = id)
        SELECT 'OTHER', owner, CASE WHEN depth > 0 THEN relname || '.' || name ELSE name END, columns, body, ARRAY['CHECK', home, relname::text], keys, needs
        FROM other JOIN rel USING (id) ORDER BY id""";

    /** For every release. */
    static final List<String> COMMON =
            List.of(VIEWS, DEFAULTS, COLUMN_TYPES, INDEXES, CASE_BLIND, CONSTRAINTS, TRIGGERS);

    /** From release 10 on. These come first, since what else is carried depends on them. */
    static final List<String> RECENT = List.of(LAYOUT, COUNTERS, SETTINGS, OTHERS);

    private TableQueries() {}
}
