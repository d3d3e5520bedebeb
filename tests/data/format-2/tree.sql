-- A tree of lists in PostgreSQL's format 2, as pg_dump wrote it. Every later version must open it; do not regenerate it.
SET check_function_bodies = false;
CREATE SCHEMA tree_2;
CREATE FUNCTION tree_2.pagewalk_acquire(hash text, sizes bigint[], spans bigint[], timeout bigint, OUT wait bigint, OUT ticket bigint) RETURNS record
    LANGUAGE plpgsql
    AS $$
DECLARE
    q pagewalk_quotas := pagewalk_advance(hash, sizes, NULL, NULL);
    flying integer := cardinality(q.in_flight);
BEGIN
    wait := greatest(
        q.latest, q.paused_until,
        (SELECT max(until) FROM pagewalk_allowances WHERE quota = q.id AND remaining = 0),
        (SELECT max(span + CASE WHEN flying >= size THEN q.latest ELSE
                    (SELECT at + 1 FROM pagewalk_landings
                     WHERE quota = q.id AND number = q.landed - (size - flying) + 1) END)
         FROM unnest(sizes, spans) w (size, span))) - q.latest;
    IF wait = 0 THEN
        ticket := q.latest + timeout;
        UPDATE pagewalk_quotas SET in_flight = in_flight || ticket WHERE id = q.id;
        UPDATE pagewalk_allowances SET remaining = remaining - 1 WHERE quota = q.id AND remaining > 0;
    END IF;
END $$;
CREATE TABLE tree_2.pagewalk_quotas (
    id bigint NOT NULL,
    key_hash text NOT NULL,
    latest bigint DEFAULT 0 NOT NULL,
    paused_until bigint DEFAULT 0 NOT NULL,
    in_flight bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    landed bigint DEFAULT 0 NOT NULL,
    remembered bigint DEFAULT 0 NOT NULL
);
CREATE FUNCTION tree_2.pagewalk_advance(hash text, sizes bigint[], ticket bigint, pause bigint) RETURNS tree_2.pagewalk_quotas
    LANGUAGE plpgsql
    AS $$
DECLARE
    q pagewalk_quotas;
    place integer;
    ended integer;
BEGIN
    LOOP
        SELECT * INTO q FROM pagewalk_quotas WHERE key_hash = hash FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO pagewalk_quotas (key_hash) VALUES (hash) ON CONFLICT DO NOTHING;
    END LOOP;
    q.latest := greatest(q.latest, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint);
    place := array_position(q.in_flight, ticket);
    IF place IS NOT NULL THEN
        q.in_flight := q.in_flight[:place - 1] || q.in_flight[place + 1:];
    END IF;
    ended := cardinality(q.in_flight) + (ticket IS NOT NULL)::integer;
    q.in_flight := ARRAY(SELECT deadline FROM unnest(q.in_flight) deadline WHERE deadline >= q.latest);
    ended := ended - cardinality(q.in_flight);
    UPDATE pagewalk_quotas
        SET latest = q.latest, in_flight = q.in_flight, landed = landed + ended,
            paused_until = greatest(paused_until, q.latest + pause),
            remembered = greatest(remembered, (SELECT max(size) FROM unnest(sizes) size))
        WHERE id = q.id RETURNING * INTO q;
    INSERT INTO pagewalk_landings
        SELECT q.id, generate_series(q.landed - ended + 1, q.landed), q.latest;
    DELETE FROM pagewalk_landings
        WHERE quota = q.id AND number BETWEEN q.landed - ended - q.remembered + 1 AND q.landed - q.remembered;
    RETURN q;
END $$;
CREATE TABLE tree_2.pagewalk_links (
    id bigint NOT NULL,
    parent bigint NOT NULL,
    parent_key text NOT NULL COLLATE pg_catalog."C",
    list text NOT NULL,
    variables text NOT NULL,
    stream bigint NOT NULL,
    parent_name text NOT NULL,
    raw_key bytea NOT NULL,
    stream_name text NOT NULL
);
CREATE TABLE tree_2.pagewalk_rows (
    stream bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    body json NOT NULL,
    raw_key bytea
);
CREATE TABLE tree_2.pagewalk_streams (
    id bigint NOT NULL,
    api text NOT NULL,
    scope text NOT NULL,
    resource text NOT NULL,
    filter text NOT NULL,
    checkpoint text
);
CREATE VIEW tree_2.comments AS
 SELECT ( WITH s0 AS (
                 SELECT btrim((b0.body #>> ARRAY['id'::text]), (((' '::text || chr(9)) || chr(10)) || chr(13))) AS t
                 OFFSET 0
                ), s1 AS (
                 SELECT s0.t,
                        CASE
                            WHEN ((length(s0.t) <= 400) AND (s0.t ~ '^[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]{1,3})?$'::text)) THEN (s0.t)::numeric
                            ELSE NULL::numeric
                        END AS n
                   FROM s0
                 OFFSET 0
                )
         SELECT
                CASE
                    WHEN ((s1.n = trunc(s1.n)) AND ((s1.n >= ('-9223372036854775808'::bigint)::numeric) AND (s1.n <= ('9223372036854775807'::bigint)::numeric))) THEN (s1.n)::bigint
                    ELSE NULL::bigint
                END AS "case"
           FROM s1) AS id,
    ( WITH s0 AS (
                 SELECT btrim((b1.body #>> ARRAY['id'::text]), (((' '::text || chr(9)) || chr(10)) || chr(13))) AS t
                 OFFSET 0
                ), s1 AS (
                 SELECT s0.t,
                        CASE
                            WHEN ((length(s0.t) <= 400) AND (s0.t ~ '^[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]{1,3})?$'::text)) THEN (s0.t)::numeric
                            ELSE NULL::numeric
                        END AS n
                   FROM s0
                 OFFSET 0
                )
         SELECT
                CASE
                    WHEN ((s1.n = trunc(s1.n)) AND ((s1.n >= ('-9223372036854775808'::bigint)::numeric) AND (s1.n <= ('9223372036854775807'::bigint)::numeric))) THEN (s1.n)::bigint
                    ELSE NULL::bigint
                END AS "case"
           FROM s1) AS issue,
    ( WITH s0 AS (
                 SELECT (b2.body #> ARRAY['name'::text]) AS j
                 OFFSET 0
                )
         SELECT
                CASE
                    WHEN (s0.j IS NOT NULL) THEN
                    CASE
                        WHEN (json_typeof(s0.j) = ANY (ARRAY['object'::text, 'array'::text])) THEN regexp_replace(replace((s0.j)::text, '\u007F\u007f\u007F'::text, chr(92)), '("(?:[^"\\]|\\.)*")|[ \t\n\r]+'::text, '\1'::text, 'g'::text)
                        WHEN (strpos((s0.j)::text, '\u007F\u007f\u007F'::text) = 0) THEN (s0.j #>> '{}'::text[])
                        ELSE NULL::text
                    END
                    ELSE NULL::text
                END AS "case"
           FROM s0) AS repo,
    s.scope AS pagewalk_scope,
    l0.parent_key AS pagewalk_parent
   FROM ((((((((tree_2.pagewalk_rows r
     JOIN tree_2.pagewalk_streams s ON ((s.id = r.stream)))
     JOIN tree_2.pagewalk_links l0 ON ((l0.stream = s.id)))
     LEFT JOIN tree_2.pagewalk_links l1 ON (((l1.stream = l0.parent) AND (l1.id IN ( SELECT min(pagewalk_links.id) AS min
           FROM tree_2.pagewalk_links
          WHERE ((pagewalk_links.list = 'issues'::text) AND (pagewalk_links.parent IN ( SELECT pagewalk_streams.id
                   FROM tree_2.pagewalk_streams
                  WHERE ((pagewalk_streams.api = 'https://api.example'::text) AND (pagewalk_streams.resource = 'repos'::text) AND (pagewalk_streams.filter = ''::text)))))
          GROUP BY pagewalk_links.stream)))))
     LEFT JOIN tree_2.pagewalk_rows a1 ON (((a1.stream = l0.parent) AND (a1.key = l0.parent_key))))
     LEFT JOIN tree_2.pagewalk_rows a2 ON (((a2.stream = l1.parent) AND (a2.key = l1.parent_key))))
     CROSS JOIN LATERAL ( SELECT
                CASE
                    WHEN (strpos((a1.body)::text, '\u'::text) = 0) THEN a1.body
                    WHEN (getdatabaseencoding() <> 'UTF8'::name) THEN (replace(regexp_replace(replace((a1.body)::text, '\\'::text, (chr(1) || chr(1))), '\\(?=u(?:0000|(?!00[0-7])))'::text, replace('\u007F\u007f\u007F'::text, chr(92), chr(1)), 'g'::text), chr(1), chr(92)))::json
                    WHEN ((a1.body)::text !~ '\\u(?:0000|[dD][89a-fA-F])'::text) THEN a1.body
                    ELSE (replace(regexp_replace(regexp_replace(replace((a1.body)::text, '\\'::text, (chr(1) || chr(1))), '\\(u[dD][89abAB]..)\\(u[dD][c-fC-F])'::text, (((chr(1) || '\1'::text) || chr(1)) || '\2'::text), 'g'::text), '\\(?=u(?:0000|[dD][89a-fA-F]))'::text, replace('\u007F\u007f\u007F'::text, chr(92), chr(1)), 'g'::text), chr(1), chr(92)))::json
                END AS body
         OFFSET 0) b1)
     CROSS JOIN LATERAL ( SELECT
                CASE
                    WHEN (strpos((a2.body)::text, '\u'::text) = 0) THEN a2.body
                    WHEN (getdatabaseencoding() <> 'UTF8'::name) THEN (replace(regexp_replace(replace((a2.body)::text, '\\'::text, (chr(1) || chr(1))), '\\(?=u(?:0000|(?!00[0-7])))'::text, replace('\u007F\u007f\u007F'::text, chr(92), chr(1)), 'g'::text), chr(1), chr(92)))::json
                    WHEN ((a2.body)::text !~ '\\u(?:0000|[dD][89a-fA-F])'::text) THEN a2.body
                    ELSE (replace(regexp_replace(regexp_replace(replace((a2.body)::text, '\\'::text, (chr(1) || chr(1))), '\\(u[dD][89abAB]..)\\(u[dD][c-fC-F])'::text, (((chr(1) || '\1'::text) || chr(1)) || '\2'::text), 'g'::text), '\\(?=u(?:0000|[dD][89a-fA-F]))'::text, replace('\u007F\u007f\u007F'::text, chr(92), chr(1)), 'g'::text), chr(1), chr(92)))::json
                END AS body
         OFFSET 0) b2)
     CROSS JOIN LATERAL ( SELECT
                CASE
                    WHEN (strpos((r.body)::text, '\u'::text) = 0) THEN r.body
                    WHEN (getdatabaseencoding() <> 'UTF8'::name) THEN (replace(regexp_replace(replace((r.body)::text, '\\'::text, (chr(1) || chr(1))), '\\(?=u(?:0000|(?!00[0-7])))'::text, replace('\u007F\u007f\u007F'::text, chr(92), chr(1)), 'g'::text), chr(1), chr(92)))::json
                    WHEN ((r.body)::text !~ '\\u(?:0000|[dD][89a-fA-F])'::text) THEN r.body
                    ELSE (replace(regexp_replace(regexp_replace(replace((r.body)::text, '\\'::text, (chr(1) || chr(1))), '\\(u[dD][89abAB]..)\\(u[dD][c-fC-F])'::text, (((chr(1) || '\1'::text) || chr(1)) || '\2'::text), 'g'::text), '\\(?=u(?:0000|[dD][89a-fA-F]))'::text, replace('\u007F\u007f\u007F'::text, chr(92), chr(1)), 'g'::text), chr(1), chr(92)))::json
                END AS body
         OFFSET 0) b0)
  WHERE (l0.id IN ( SELECT min(pagewalk_links.id) AS min
           FROM tree_2.pagewalk_links
          WHERE ((pagewalk_links.list = 'comments'::text) AND (pagewalk_links.parent IN ( SELECT pagewalk_links_1.stream
                   FROM tree_2.pagewalk_links pagewalk_links_1
                  WHERE ((pagewalk_links_1.list = 'issues'::text) AND (pagewalk_links_1.parent IN ( SELECT pagewalk_streams.id
                           FROM tree_2.pagewalk_streams
                          WHERE ((pagewalk_streams.api = 'https://api.example'::text) AND (pagewalk_streams.resource = 'repos'::text) AND (pagewalk_streams.filter = ''::text))))))))
          GROUP BY pagewalk_links.stream));
COMMENT ON VIEW tree_2.comments IS 'CREATE VIEW "comments" AS /* Made by pagewalk, which may replace it. */
SELECT (WITH s0 AS (SELECT btrim(b0.body #>> ARRAY[''id'']::text[], '' '' || chr(9) || chr(10) || chr(13)) AS t OFFSET 0), s1 AS (SELECT *, CASE WHEN length(t) <= 400 AND t ~ ''^[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]{1,3})?$'' THEN t::numeric END AS n FROM s0 OFFSET 0) SELECT CASE WHEN n = trunc(n) AND n BETWEEN -9223372036854775808 AND 9223372036854775807 THEN n::bigint END FROM s1) AS "id",
       (WITH s0 AS (SELECT btrim(b1.body #>> ARRAY[''id'']::text[], '' '' || chr(9) || chr(10) || chr(13)) AS t OFFSET 0), s1 AS (SELECT *, CASE WHEN length(t) <= 400 AND t ~ ''^[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]{1,3})?$'' THEN t::numeric END AS n FROM s0 OFFSET 0) SELECT CASE WHEN n = trunc(n) AND n BETWEEN -9223372036854775808 AND 9223372036854775807 THEN n::bigint END FROM s1) AS "issue",
       (WITH s0 AS (SELECT b2.body #> ARRAY[''name'']::text[] AS j OFFSET 0) SELECT CASE WHEN j IS NOT NULL THEN CASE WHEN json_typeof(j) IN (''object'', ''array'') THEN regexp_replace(replace(j::text, E''\\u007F\\u007f\\u007F'', chr(92)), E''("(?:[^"\\\\]|\\\\.)*")|[ \\t\\n\\r]+'', E''\\1'', ''g'') WHEN strpos(j::text, E''\\u007F\\u007f\\u007F'') = 0 THEN j #>> ''{}'' END END FROM s0) AS "repo",
       s.scope AS pagewalk_scope, l0.parent_key AS pagewalk_parent
FROM pagewalk_rows AS r JOIN pagewalk_streams AS s ON s.id = r.stream
JOIN pagewalk_links AS l0 ON l0.stream = s.id
LEFT JOIN pagewalk_links AS l1 ON l1.stream = l0.parent AND l1.id IN (SELECT min(id) FROM pagewalk_links WHERE list = ''issues'' AND parent IN (SELECT id FROM pagewalk_streams WHERE api = ''https://api.example'' AND resource = ''repos'' AND filter = '''') GROUP BY stream)
LEFT JOIN pagewalk_rows AS a1 ON a1.stream = l0.parent AND a1.key = l0.parent_key
LEFT JOIN pagewalk_rows AS a2 ON a2.stream = l1.parent AND a2.key = l1.parent_key
CROSS JOIN LATERAL (SELECT CASE WHEN strpos(a1.body::text, E''\\u'') = 0 THEN a1.body WHEN getdatabaseencoding() <> ''UTF8'' THEN replace(regexp_replace(replace(a1.body::text, E''\\\\'', chr(1) || chr(1)), E''\\\\(?=u(?:0000|(?!00[0-7])))'', replace(E''\\u007F\\u007f\\u007F'', chr(92), chr(1)), ''g''), chr(1), chr(92))::json WHEN a1.body::text !~ E''\\\\u(?:0000|[dD][89a-fA-F])'' THEN a1.body ELSE replace(regexp_replace(regexp_replace(replace(a1.body::text, E''\\\\'', chr(1) || chr(1)), E''\\\\(u[dD][89abAB]..)\\\\(u[dD][c-fC-F])'', chr(1) || E''\\1'' || chr(1) || E''\\2'', ''g''), E''\\\\(?=u(?:0000|[dD][89a-fA-F]))'', replace(E''\\u007F\\u007f\\u007F'', chr(92), chr(1)), ''g''), chr(1), chr(92))::json END AS body OFFSET 0) b1
CROSS JOIN LATERAL (SELECT CASE WHEN strpos(a2.body::text, E''\\u'') = 0 THEN a2.body WHEN getdatabaseencoding() <> ''UTF8'' THEN replace(regexp_replace(replace(a2.body::text, E''\\\\'', chr(1) || chr(1)), E''\\\\(?=u(?:0000|(?!00[0-7])))'', replace(E''\\u007F\\u007f\\u007F'', chr(92), chr(1)), ''g''), chr(1), chr(92))::json WHEN a2.body::text !~ E''\\\\u(?:0000|[dD][89a-fA-F])'' THEN a2.body ELSE replace(regexp_replace(regexp_replace(replace(a2.body::text, E''\\\\'', chr(1) || chr(1)), E''\\\\(u[dD][89abAB]..)\\\\(u[dD][c-fC-F])'', chr(1) || E''\\1'' || chr(1) || E''\\2'', ''g''), E''\\\\(?=u(?:0000|[dD][89a-fA-F]))'', replace(E''\\u007F\\u007f\\u007F'', chr(92), chr(1)), ''g''), chr(1), chr(92))::json END AS body OFFSET 0) b2
CROSS JOIN LATERAL (SELECT CASE WHEN strpos(r.body::text, E''\\u'') = 0 THEN r.body WHEN getdatabaseencoding() <> ''UTF8'' THEN replace(regexp_replace(replace(r.body::text, E''\\\\'', chr(1) || chr(1)), E''\\\\(?=u(?:0000|(?!00[0-7])))'', replace(E''\\u007F\\u007f\\u007F'', chr(92), chr(1)), ''g''), chr(1), chr(92))::json WHEN r.body::text !~ E''\\\\u(?:0000|[dD][89a-fA-F])'' THEN r.body ELSE replace(regexp_replace(regexp_replace(replace(r.body::text, E''\\\\'', chr(1) || chr(1)), E''\\\\(u[dD][89abAB]..)\\\\(u[dD][c-fC-F])'', chr(1) || E''\\1'' || chr(1) || E''\\2'', ''g''), E''\\\\(?=u(?:0000|[dD][89a-fA-F]))'', replace(E''\\u007F\\u007f\\u007F'', chr(92), chr(1)), ''g''), chr(1), chr(92))::json END AS body OFFSET 0) b0
WHERE l0.id IN (SELECT min(id) FROM pagewalk_links WHERE list = ''comments'' AND parent IN (SELECT stream FROM pagewalk_links WHERE list = ''issues'' AND parent IN (SELECT id FROM pagewalk_streams WHERE api = ''https://api.example'' AND resource = ''repos'' AND filter = '''')) GROUP BY stream)';
CREATE VIEW tree_2.issues AS
 SELECT ( WITH s0 AS (
                 SELECT btrim((b0.body #>> ARRAY['id'::text]), (((' '::text || chr(9)) || chr(10)) || chr(13))) AS t
                 OFFSET 0
                ), s1 AS (
                 SELECT s0.t,
                        CASE
                            WHEN ((length(s0.t) <= 400) AND (s0.t ~ '^[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]{1,3})?$'::text)) THEN (s0.t)::numeric
                            ELSE NULL::numeric
                        END AS n
                   FROM s0
                 OFFSET 0
                )
         SELECT
                CASE
                    WHEN ((s1.n = trunc(s1.n)) AND ((s1.n >= ('-9223372036854775808'::bigint)::numeric) AND (s1.n <= ('9223372036854775807'::bigint)::numeric))) THEN (s1.n)::bigint
                    ELSE NULL::bigint
                END AS "case"
           FROM s1) AS id,
    s.scope AS pagewalk_scope,
    l0.parent_key AS pagewalk_parent
   FROM (((tree_2.pagewalk_rows r
     JOIN tree_2.pagewalk_streams s ON ((s.id = r.stream)))
     JOIN tree_2.pagewalk_links l0 ON ((l0.stream = s.id)))
     CROSS JOIN LATERAL ( SELECT
                CASE
                    WHEN (strpos((r.body)::text, '\u'::text) = 0) THEN r.body
                    WHEN (getdatabaseencoding() <> 'UTF8'::name) THEN (replace(regexp_replace(replace((r.body)::text, '\\'::text, (chr(1) || chr(1))), '\\(?=u(?:0000|(?!00[0-7])))'::text, replace('\u007F\u007f\u007F'::text, chr(92), chr(1)), 'g'::text), chr(1), chr(92)))::json
                    WHEN ((r.body)::text !~ '\\u(?:0000|[dD][89a-fA-F])'::text) THEN r.body
                    ELSE (replace(regexp_replace(regexp_replace(replace((r.body)::text, '\\'::text, (chr(1) || chr(1))), '\\(u[dD][89abAB]..)\\(u[dD][c-fC-F])'::text, (((chr(1) || '\1'::text) || chr(1)) || '\2'::text), 'g'::text), '\\(?=u(?:0000|[dD][89a-fA-F]))'::text, replace('\u007F\u007f\u007F'::text, chr(92), chr(1)), 'g'::text), chr(1), chr(92)))::json
                END AS body
         OFFSET 0) b0)
  WHERE (l0.id IN ( SELECT min(pagewalk_links.id) AS min
           FROM tree_2.pagewalk_links
          WHERE ((pagewalk_links.list = 'issues'::text) AND (pagewalk_links.parent IN ( SELECT pagewalk_streams.id
                   FROM tree_2.pagewalk_streams
                  WHERE ((pagewalk_streams.api = 'https://api.example'::text) AND (pagewalk_streams.resource = 'repos'::text) AND (pagewalk_streams.filter = ''::text)))))
          GROUP BY pagewalk_links.stream));
COMMENT ON VIEW tree_2.issues IS 'CREATE VIEW "issues" AS /* Made by pagewalk, which may replace it. */
SELECT (WITH s0 AS (SELECT btrim(b0.body #>> ARRAY[''id'']::text[], '' '' || chr(9) || chr(10) || chr(13)) AS t OFFSET 0), s1 AS (SELECT *, CASE WHEN length(t) <= 400 AND t ~ ''^[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]{1,3})?$'' THEN t::numeric END AS n FROM s0 OFFSET 0) SELECT CASE WHEN n = trunc(n) AND n BETWEEN -9223372036854775808 AND 9223372036854775807 THEN n::bigint END FROM s1) AS "id",
       s.scope AS pagewalk_scope, l0.parent_key AS pagewalk_parent
FROM pagewalk_rows AS r JOIN pagewalk_streams AS s ON s.id = r.stream
JOIN pagewalk_links AS l0 ON l0.stream = s.id
CROSS JOIN LATERAL (SELECT CASE WHEN strpos(r.body::text, E''\\u'') = 0 THEN r.body WHEN getdatabaseencoding() <> ''UTF8'' THEN replace(regexp_replace(replace(r.body::text, E''\\\\'', chr(1) || chr(1)), E''\\\\(?=u(?:0000|(?!00[0-7])))'', replace(E''\\u007F\\u007f\\u007F'', chr(92), chr(1)), ''g''), chr(1), chr(92))::json WHEN r.body::text !~ E''\\\\u(?:0000|[dD][89a-fA-F])'' THEN r.body ELSE replace(regexp_replace(regexp_replace(replace(r.body::text, E''\\\\'', chr(1) || chr(1)), E''\\\\(u[dD][89abAB]..)\\\\(u[dD][c-fC-F])'', chr(1) || E''\\1'' || chr(1) || E''\\2'', ''g''), E''\\\\(?=u(?:0000|[dD][89a-fA-F]))'', replace(E''\\u007F\\u007f\\u007F'', chr(92), chr(1)), ''g''), chr(1), chr(92))::json END AS body OFFSET 0) b0
WHERE l0.id IN (SELECT min(id) FROM pagewalk_links WHERE list = ''issues'' AND parent IN (SELECT id FROM pagewalk_streams WHERE api = ''https://api.example'' AND resource = ''repos'' AND filter = '''') GROUP BY stream)';
CREATE TABLE tree_2.pagewalk_allowances (
    quota bigint NOT NULL,
    per bigint NOT NULL,
    remaining bigint NOT NULL,
    until bigint NOT NULL
);
CREATE TABLE tree_2.pagewalk_format (
    version integer NOT NULL
);
CREATE TABLE tree_2.pagewalk_landings (
    quota bigint NOT NULL,
    number bigint NOT NULL,
    at bigint NOT NULL
);
ALTER TABLE tree_2.pagewalk_links ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tree_2.pagewalk_links_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE tree_2.pagewalk_quotas ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tree_2.pagewalk_quotas_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tree_2.pagewalk_runs (
    stream bigint NOT NULL,
    began bigint NOT NULL,
    took bigint NOT NULL,
    outcome text NOT NULL,
    problem text NOT NULL
);
ALTER TABLE tree_2.pagewalk_streams ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tree_2.pagewalk_streams_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tree_2.pagewalk_turns (
    stream bigint NOT NULL,
    claimed timestamp with time zone NOT NULL
);
CREATE VIEW tree_2.repos AS
 SELECT ( WITH s0 AS (
                 SELECT btrim((b0.body #>> ARRAY['id'::text]), (((' '::text || chr(9)) || chr(10)) || chr(13))) AS t
                 OFFSET 0
                ), s1 AS (
                 SELECT s0.t,
                        CASE
                            WHEN ((length(s0.t) <= 400) AND (s0.t ~ '^[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]{1,3})?$'::text)) THEN (s0.t)::numeric
                            ELSE NULL::numeric
                        END AS n
                   FROM s0
                 OFFSET 0
                )
         SELECT
                CASE
                    WHEN ((s1.n = trunc(s1.n)) AND ((s1.n >= ('-9223372036854775808'::bigint)::numeric) AND (s1.n <= ('9223372036854775807'::bigint)::numeric))) THEN (s1.n)::bigint
                    ELSE NULL::bigint
                END AS "case"
           FROM s1) AS id,
    s.scope AS pagewalk_scope
   FROM ((tree_2.pagewalk_rows r
     JOIN tree_2.pagewalk_streams s ON ((s.id = r.stream)))
     CROSS JOIN LATERAL ( SELECT
                CASE
                    WHEN (strpos((r.body)::text, '\u'::text) = 0) THEN r.body
                    WHEN (getdatabaseencoding() <> 'UTF8'::name) THEN (replace(regexp_replace(replace((r.body)::text, '\\'::text, (chr(1) || chr(1))), '\\(?=u(?:0000|(?!00[0-7])))'::text, replace('\u007F\u007f\u007F'::text, chr(92), chr(1)), 'g'::text), chr(1), chr(92)))::json
                    WHEN ((r.body)::text !~ '\\u(?:0000|[dD][89a-fA-F])'::text) THEN r.body
                    ELSE (replace(regexp_replace(regexp_replace(replace((r.body)::text, '\\'::text, (chr(1) || chr(1))), '\\(u[dD][89abAB]..)\\(u[dD][c-fC-F])'::text, (((chr(1) || '\1'::text) || chr(1)) || '\2'::text), 'g'::text), '\\(?=u(?:0000|[dD][89a-fA-F]))'::text, replace('\u007F\u007f\u007F'::text, chr(92), chr(1)), 'g'::text), chr(1), chr(92)))::json
                END AS body
         OFFSET 0) b0)
  WHERE (s.id IN ( SELECT pagewalk_streams.id
           FROM tree_2.pagewalk_streams
          WHERE ((pagewalk_streams.api = 'https://api.example'::text) AND (pagewalk_streams.resource = 'repos'::text) AND (pagewalk_streams.filter = ''::text))));
COMMENT ON VIEW tree_2.repos IS 'CREATE VIEW "repos" AS /* Made by pagewalk, which may replace it. */
SELECT (WITH s0 AS (SELECT btrim(b0.body #>> ARRAY[''id'']::text[], '' '' || chr(9) || chr(10) || chr(13)) AS t OFFSET 0), s1 AS (SELECT *, CASE WHEN length(t) <= 400 AND t ~ ''^[-+]?(?:[0-9]+[.]?[0-9]*|[.][0-9]+)(?:[eE][-+]?[0-9]{1,3})?$'' THEN t::numeric END AS n FROM s0 OFFSET 0) SELECT CASE WHEN n = trunc(n) AND n BETWEEN -9223372036854775808 AND 9223372036854775807 THEN n::bigint END FROM s1) AS "id",
       s.scope AS pagewalk_scope
FROM pagewalk_rows AS r JOIN pagewalk_streams AS s ON s.id = r.stream
CROSS JOIN LATERAL (SELECT CASE WHEN strpos(r.body::text, E''\\u'') = 0 THEN r.body WHEN getdatabaseencoding() <> ''UTF8'' THEN replace(regexp_replace(replace(r.body::text, E''\\\\'', chr(1) || chr(1)), E''\\\\(?=u(?:0000|(?!00[0-7])))'', replace(E''\\u007F\\u007f\\u007F'', chr(92), chr(1)), ''g''), chr(1), chr(92))::json WHEN r.body::text !~ E''\\\\u(?:0000|[dD][89a-fA-F])'' THEN r.body ELSE replace(regexp_replace(regexp_replace(replace(r.body::text, E''\\\\'', chr(1) || chr(1)), E''\\\\(u[dD][89abAB]..)\\\\(u[dD][c-fC-F])'', chr(1) || E''\\1'' || chr(1) || E''\\2'', ''g''), E''\\\\(?=u(?:0000|[dD][89a-fA-F]))'', replace(E''\\u007F\\u007f\\u007F'', chr(92), chr(1)), ''g''), chr(1), chr(92))::json END AS body OFFSET 0) b0
WHERE s.id IN (SELECT id FROM pagewalk_streams WHERE api = ''https://api.example'' AND resource = ''repos'' AND filter = '''')';
INSERT INTO tree_2.pagewalk_format VALUES (2);
INSERT INTO tree_2.pagewalk_links OVERRIDING SYSTEM VALUE VALUES (1, 0, 'https://api.example ', 'repos', '', 1, '   ', '\x68747470733a2f2f6170692e6578616d706c6520', 'https%3A%2F%2Fapi.example  repos ');
INSERT INTO tree_2.pagewalk_links OVERRIDING SYSTEM VALUE VALUES (2, 1, '1', 'issues', '', 2, 'https%3A%2F%2Fapi.example  repos ', '\x31', 'https%3A%2F%2Fapi.example  repos%2Fa%2Fissues ');
INSERT INTO tree_2.pagewalk_links OVERRIDING SYSTEM VALUE VALUES (3, 1, '6', 'issues', '', 3, 'https%3A%2F%2Fapi.example  repos ', '\x36', 'https%3A%2F%2Fapi.example  repos%2Fb%2Fissues ');
INSERT INTO tree_2.pagewalk_links OVERRIDING SYSTEM VALUE VALUES (4, 2, '2', 'comments', '', 4, 'https%3A%2F%2Fapi.example  repos%2Fa%2Fissues ', '\x32', 'https%3A%2F%2Fapi.example  repos%2Fa%2Fissues%2F2 ');
INSERT INTO tree_2.pagewalk_links OVERRIDING SYSTEM VALUE VALUES (5, 2, '4', 'comments', '', 5, 'https%3A%2F%2Fapi.example  repos%2Fa%2Fissues ', '\x34', 'https%3A%2F%2Fapi.example  repos%2Fa%2Fissues%2F4 ');
INSERT INTO tree_2.pagewalk_links OVERRIDING SYSTEM VALUE VALUES (6, 3, '7', 'comments', '', 6, 'https%3A%2F%2Fapi.example  repos%2Fb%2Fissues ', '\x37', 'https%3A%2F%2Fapi.example  repos%2Fb%2Fissues%2F7 ');
INSERT INTO tree_2.pagewalk_links OVERRIDING SYSTEM VALUE VALUES (7, 3, '9', 'comments', '', 7, 'https%3A%2F%2Fapi.example  repos%2Fb%2Fissues ', '\x39', 'https%3A%2F%2Fapi.example  repos%2Fb%2Fissues%2F9 ');
INSERT INTO tree_2.pagewalk_rows VALUES (1, '1', '{"id":1,"name":"a"}', NULL);
INSERT INTO tree_2.pagewalk_rows VALUES (1, '6', '{"id":6,"name":"b"}', NULL);
INSERT INTO tree_2.pagewalk_rows VALUES (2, '2', '{"id":2,"name":""}', NULL);
INSERT INTO tree_2.pagewalk_rows VALUES (2, '4', '{"id":4,"name":""}', NULL);
INSERT INTO tree_2.pagewalk_rows VALUES (4, '3', '{"id":3,"name":""}', NULL);
INSERT INTO tree_2.pagewalk_rows VALUES (5, '5', '{"id":5,"name":""}', NULL);
INSERT INTO tree_2.pagewalk_rows VALUES (3, '7', '{"id":7,"name":""}', NULL);
INSERT INTO tree_2.pagewalk_rows VALUES (3, '9', '{"id":9,"name":""}', NULL);
INSERT INTO tree_2.pagewalk_rows VALUES (6, '8', '{"id":8,"name":""}', NULL);
INSERT INTO tree_2.pagewalk_rows VALUES (7, '10', '{"id":10,"name":""}', NULL);
INSERT INTO tree_2.pagewalk_runs VALUES (1, 1798562960026681, 9655, 'done', '');
INSERT INTO tree_2.pagewalk_runs VALUES (4, 1798562960042980, 3493, 'done', '');
INSERT INTO tree_2.pagewalk_runs VALUES (2, 1798562960035417, 14884, 'done', '');
INSERT INTO tree_2.pagewalk_runs VALUES (5, 1798562960046954, 7112, 'done', '');
INSERT INTO tree_2.pagewalk_runs VALUES (6, 1798562960059940, 3731, 'done', '');
INSERT INTO tree_2.pagewalk_runs VALUES (3, 1798562960050713, 16800, 'done', '');
INSERT INTO tree_2.pagewalk_runs VALUES (7, 1798562960064227, 5919, 'done', '');
INSERT INTO tree_2.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (1, 'https://api.example', '', 'repos', '', NULL);
INSERT INTO tree_2.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (4, 'https://api.example', '', 'repos/a/issues/2', '', NULL);
INSERT INTO tree_2.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (5, 'https://api.example', '', 'repos/a/issues/4', '', NULL);
INSERT INTO tree_2.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (2, 'https://api.example', '', 'repos/a/issues', '', 'pagewalk-checkpoint/3 api=https://api.example scope= resource=repos/a/issues filter= policy=highest_seen mark=4;head%3D4 bounds=0; access=9000994;2026-12-29T16:49:20Z;;0;1ed9cb7c984f457a;1ed9cb7c984f457a sum=7ec9df4797431b05');
INSERT INTO tree_2.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (6, 'https://api.example', '', 'repos/b/issues/7', '', NULL);
INSERT INTO tree_2.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (7, 'https://api.example', '', 'repos/b/issues/9', '', NULL);
INSERT INTO tree_2.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (3, 'https://api.example', '', 'repos/b/issues', '', 'pagewalk-checkpoint/3 api=https://api.example scope= resource=repos/b/issues filter= policy=highest_seen mark=9;head%3D9 bounds=0; access=9000994;2026-12-29T16:49:20Z;;0;cfe3ba7b9f9bd2c9;cfe3ba7b9f9bd2c9 sum=628aa3112096ca2b');
SELECT pg_catalog.setval('tree_2.pagewalk_links_id_seq', 7, true);
SELECT pg_catalog.setval('tree_2.pagewalk_quotas_id_seq', 1, false);
SELECT pg_catalog.setval('tree_2.pagewalk_streams_id_seq', 7, true);
ALTER TABLE ONLY tree_2.pagewalk_allowances
    ADD CONSTRAINT pagewalk_allowances_pkey PRIMARY KEY (quota, per);
ALTER TABLE ONLY tree_2.pagewalk_landings
    ADD CONSTRAINT pagewalk_landings_pkey PRIMARY KEY (quota, number);
ALTER TABLE ONLY tree_2.pagewalk_links
    ADD CONSTRAINT pagewalk_links_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tree_2.pagewalk_quotas
    ADD CONSTRAINT pagewalk_quotas_key_hash_key UNIQUE (key_hash);
ALTER TABLE ONLY tree_2.pagewalk_quotas
    ADD CONSTRAINT pagewalk_quotas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tree_2.pagewalk_rows
    ADD CONSTRAINT pagewalk_rows_pkey PRIMARY KEY (stream, key);
ALTER TABLE ONLY tree_2.pagewalk_runs
    ADD CONSTRAINT pagewalk_runs_pkey PRIMARY KEY (stream);
ALTER TABLE ONLY tree_2.pagewalk_streams
    ADD CONSTRAINT pagewalk_streams_api_scope_resource_filter_key UNIQUE (api, scope, resource, filter);
ALTER TABLE ONLY tree_2.pagewalk_streams
    ADD CONSTRAINT pagewalk_streams_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tree_2.pagewalk_turns
    ADD CONSTRAINT pagewalk_turns_pkey PRIMARY KEY (stream);
CREATE INDEX pagewalk_landings_quota_at_number_idx ON tree_2.pagewalk_landings USING btree (quota, at, number) WHERE (at > 0);
CREATE UNIQUE INDEX pagewalk_links_parent_parent_key_list_md5_idx ON tree_2.pagewalk_links USING btree (parent, parent_key, list, md5(variables));
CREATE INDEX pagewalk_links_stream_idx ON tree_2.pagewalk_links USING btree (stream);
