-- A tree of lists in PostgreSQL's format 1, as pg_dump wrote it. Every later version must open it; do not regenerate it.
SET check_function_bodies = false;
CREATE SCHEMA tree_1;
CREATE FUNCTION tree_1.pagewalk_acquire(hash text, sizes bigint[], spans bigint[], timeout bigint, OUT wait bigint, OUT ticket bigint) RETURNS record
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
CREATE TABLE tree_1.pagewalk_quotas (
    id bigint NOT NULL,
    key_hash text NOT NULL,
    latest bigint DEFAULT 0 NOT NULL,
    paused_until bigint DEFAULT 0 NOT NULL,
    in_flight bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    landed bigint DEFAULT 0 NOT NULL,
    remembered bigint DEFAULT 0 NOT NULL
);
CREATE FUNCTION tree_1.pagewalk_advance(hash text, sizes bigint[], ticket bigint, pause bigint) RETURNS tree_1.pagewalk_quotas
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
CREATE TABLE tree_1.pagewalk_rows (
    stream bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    body json NOT NULL,
    raw_key bytea
);
CREATE TABLE tree_1.pagewalk_streams (
    id bigint NOT NULL,
    api text NOT NULL,
    scope text NOT NULL,
    resource text NOT NULL,
    filter text NOT NULL,
    checkpoint text
);
CREATE VIEW tree_1.comments AS
 SELECT ((NULLIF((r.body #>> ARRAY['id'::text]), ''::text))::numeric)::bigint AS id
   FROM (tree_1.pagewalk_rows r
     JOIN tree_1.pagewalk_streams s ON ((s.id = r.stream)))
  WHERE ((s.api = 'https://api.example'::text) AND (s.scope = ''::text) AND (s.resource ~~ like_escape('repos/%/issues/%'::text, '!'::text)) AND ((length(s.resource) - length(replace(s.resource, '/'::text, ''::text))) = 3) AND (s.filter = ''::text));
COMMENT ON VIEW tree_1.comments IS 'CREATE VIEW "comments" AS SELECT nullif((r.body #>> ARRAY[''id'']::text[]), '''')::numeric::bigint AS "id"
FROM pagewalk_rows r JOIN pagewalk_streams s ON s.id = r.stream
WHERE s.api = ''https://api.example'' AND s.scope = '''' AND s.resource LIKE ''repos/%/issues/%'' ESCAPE ''!'' AND length(s.resource) - length(replace(s.resource, ''/'', '''')) = 3 AND s.filter = ''''';
CREATE VIEW tree_1.issues AS
 SELECT ((NULLIF((r.body #>> ARRAY['id'::text]), ''::text))::numeric)::bigint AS id
   FROM (tree_1.pagewalk_rows r
     JOIN tree_1.pagewalk_streams s ON ((s.id = r.stream)))
  WHERE ((s.api = 'https://api.example'::text) AND (s.scope = ''::text) AND (s.resource ~~ like_escape('repos/%/issues'::text, '!'::text)) AND ((length(s.resource) - length(replace(s.resource, '/'::text, ''::text))) = 2) AND (s.filter = ''::text));
COMMENT ON VIEW tree_1.issues IS 'CREATE VIEW "issues" AS SELECT nullif((r.body #>> ARRAY[''id'']::text[]), '''')::numeric::bigint AS "id"
FROM pagewalk_rows r JOIN pagewalk_streams s ON s.id = r.stream
WHERE s.api = ''https://api.example'' AND s.scope = '''' AND s.resource LIKE ''repos/%/issues'' ESCAPE ''!'' AND length(s.resource) - length(replace(s.resource, ''/'', '''')) = 2 AND s.filter = ''''';
CREATE TABLE tree_1.pagewalk_allowances (
    quota bigint NOT NULL,
    per bigint NOT NULL,
    remaining bigint NOT NULL,
    until bigint NOT NULL
);
CREATE TABLE tree_1.pagewalk_format (
    version integer NOT NULL
);
CREATE TABLE tree_1.pagewalk_landings (
    quota bigint NOT NULL,
    number bigint NOT NULL,
    at bigint NOT NULL
);
ALTER TABLE tree_1.pagewalk_quotas ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tree_1.pagewalk_quotas_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
ALTER TABLE tree_1.pagewalk_streams ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tree_1.pagewalk_streams_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tree_1.pagewalk_turns (
    stream bigint NOT NULL,
    claimed timestamp with time zone NOT NULL
);
CREATE VIEW tree_1.repos AS
 SELECT ((NULLIF((r.body #>> ARRAY['id'::text]), ''::text))::numeric)::bigint AS id
   FROM (tree_1.pagewalk_rows r
     JOIN tree_1.pagewalk_streams s ON ((s.id = r.stream)))
  WHERE ((s.api = 'https://api.example'::text) AND (s.scope = ''::text) AND (s.resource = 'repos'::text) AND (s.filter = ''::text));
COMMENT ON VIEW tree_1.repos IS 'CREATE VIEW "repos" AS SELECT nullif((r.body #>> ARRAY[''id'']::text[]), '''')::numeric::bigint AS "id"
FROM pagewalk_rows r JOIN pagewalk_streams s ON s.id = r.stream
WHERE s.api = ''https://api.example'' AND s.scope = '''' AND s.resource = ''repos'' AND s.filter = ''''';
INSERT INTO tree_1.pagewalk_format VALUES (1);
INSERT INTO tree_1.pagewalk_rows VALUES (1, '1', '{"id":1,"name":"a"}', NULL);
INSERT INTO tree_1.pagewalk_rows VALUES (1, '6', '{"id":6,"name":"b"}', NULL);
INSERT INTO tree_1.pagewalk_rows VALUES (2, '2', '{"id":2,"name":"","repo":"a"}', NULL);
INSERT INTO tree_1.pagewalk_rows VALUES (2, '4', '{"id":4,"name":"","repo":"a"}', NULL);
INSERT INTO tree_1.pagewalk_rows VALUES (3, '7', '{"id":7,"name":"","repo":"b"}', NULL);
INSERT INTO tree_1.pagewalk_rows VALUES (3, '9', '{"id":9,"name":"","repo":"b"}', NULL);
INSERT INTO tree_1.pagewalk_rows VALUES (4, '3', '{"id":3,"name":""}', NULL);
INSERT INTO tree_1.pagewalk_rows VALUES (5, '5', '{"id":5,"name":""}', NULL);
INSERT INTO tree_1.pagewalk_rows VALUES (6, '8', '{"id":8,"name":""}', NULL);
INSERT INTO tree_1.pagewalk_rows VALUES (7, '10', '{"id":10,"name":""}', NULL);
INSERT INTO tree_1.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (1, 'https://api.example', '', 'repos', '', NULL);
INSERT INTO tree_1.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (2, 'https://api.example', '', 'repos/a/issues', '', 'pagewalk-checkpoint/2 api=https://api.example scope= resource=repos/a/issues filter= policy=highest_seen mark=4;head%3D4 bounds=0; sum=ea439d594a838f53');
INSERT INTO tree_1.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (3, 'https://api.example', '', 'repos/b/issues', '', 'pagewalk-checkpoint/2 api=https://api.example scope= resource=repos/b/issues filter= policy=highest_seen mark=9;head%3D9 bounds=0; sum=9a30c6ef13d11cca');
INSERT INTO tree_1.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (4, 'https://api.example', '', 'repos/a/issues/2', '', NULL);
INSERT INTO tree_1.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (5, 'https://api.example', '', 'repos/a/issues/4', '', NULL);
INSERT INTO tree_1.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (6, 'https://api.example', '', 'repos/b/issues/7', '', NULL);
INSERT INTO tree_1.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (7, 'https://api.example', '', 'repos/b/issues/9', '', NULL);
SELECT pg_catalog.setval('tree_1.pagewalk_quotas_id_seq', 1, false);
SELECT pg_catalog.setval('tree_1.pagewalk_streams_id_seq', 7, true);
ALTER TABLE ONLY tree_1.pagewalk_allowances
    ADD CONSTRAINT pagewalk_allowances_pkey PRIMARY KEY (quota, per);
ALTER TABLE ONLY tree_1.pagewalk_landings
    ADD CONSTRAINT pagewalk_landings_pkey PRIMARY KEY (quota, number);
ALTER TABLE ONLY tree_1.pagewalk_quotas
    ADD CONSTRAINT pagewalk_quotas_key_hash_key UNIQUE (key_hash);
ALTER TABLE ONLY tree_1.pagewalk_quotas
    ADD CONSTRAINT pagewalk_quotas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tree_1.pagewalk_rows
    ADD CONSTRAINT pagewalk_rows_pkey PRIMARY KEY (stream, key);
ALTER TABLE ONLY tree_1.pagewalk_streams
    ADD CONSTRAINT pagewalk_streams_api_scope_resource_filter_key UNIQUE (api, scope, resource, filter);
ALTER TABLE ONLY tree_1.pagewalk_streams
    ADD CONSTRAINT pagewalk_streams_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tree_1.pagewalk_turns
    ADD CONSTRAINT pagewalk_turns_pkey PRIMARY KEY (stream);
CREATE INDEX pagewalk_landings_quota_at_number_idx ON tree_1.pagewalk_landings USING btree (quota, at, number) WHERE (at > 0);
