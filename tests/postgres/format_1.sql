-- A mirror and a quota in format 1, as pg_dump wrote them. Every later version must open it; do not regenerate it.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA format_1;
CREATE FUNCTION format_1.pagewalk_acquire(hash text, sizes bigint[], spans bigint[], timeout bigint, OUT wait bigint, OUT ticket bigint) RETURNS record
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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE format_1.pagewalk_quotas (
    id bigint NOT NULL,
    key_hash text NOT NULL,
    latest bigint DEFAULT 0 NOT NULL,
    paused_until bigint DEFAULT 0 NOT NULL,
    in_flight bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    landed bigint DEFAULT 0 NOT NULL,
    remembered bigint DEFAULT 0 NOT NULL
);
CREATE FUNCTION format_1.pagewalk_advance(hash text, sizes bigint[], ticket bigint, pause bigint) RETURNS format_1.pagewalk_quotas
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
CREATE TABLE format_1.pagewalk_allowances (
    quota bigint NOT NULL,
    per bigint NOT NULL,
    remaining bigint NOT NULL,
    until bigint NOT NULL
);
CREATE TABLE format_1.pagewalk_format (
    version integer NOT NULL
);
CREATE TABLE format_1.pagewalk_landings (
    quota bigint NOT NULL,
    number bigint NOT NULL,
    at bigint NOT NULL
);
ALTER TABLE format_1.pagewalk_quotas ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_1.pagewalk_quotas_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE format_1.pagewalk_rows (
    stream bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    body json NOT NULL,
    raw_key bytea
);
CREATE TABLE format_1.pagewalk_streams (
    id bigint NOT NULL,
    api text NOT NULL,
    scope text NOT NULL,
    resource text NOT NULL,
    filter text NOT NULL,
    checkpoint text
);
ALTER TABLE format_1.pagewalk_streams ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME format_1.pagewalk_streams_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE format_1.pagewalk_turns (
    stream bigint NOT NULL,
    claimed timestamp with time zone NOT NULL
);
INSERT INTO format_1.pagewalk_allowances VALUES (1, 3600000000, 2, 1798234468257626);
INSERT INTO format_1.pagewalk_format VALUES (1);
INSERT INTO format_1.pagewalk_landings VALUES (1, 1, 1798230868253851);
INSERT INTO format_1.pagewalk_quotas OVERRIDING SYSTEM VALUE VALUES (1, '2c70e12b7a0646f92279f427c7b38e7334d8e5389cff167a1dc30e73f826b683', 1798230868257626, 0, '{}', 1, 5);
INSERT INTO format_1.pagewalk_rows VALUES (1, 'a', '{"id":"a","v":1}', NULL);
INSERT INTO format_1.pagewalk_rows VALUES (1, 'sha256:1e57b933b0a78203e21d41cc4b16d731b255b04058d48a4ac2731f0089312129', '{"id":"b\u0000"}', '\x6200');
INSERT INTO format_1.pagewalk_streams OVERRIDING SYSTEM VALUE VALUES (1, 'https://api.example/v9', 'first', 'items', '', 'pagewalk-checkpoint/1 api=https://api.example/v9 scope=first resource=items filter= policy=sync_token mark=t1 sum=3da27a263ec6ed77');
INSERT INTO format_1.pagewalk_turns VALUES (1, '2026-12-25 20:34:28.210389+00');
SELECT pg_catalog.setval('format_1.pagewalk_quotas_id_seq', 1, true);
SELECT pg_catalog.setval('format_1.pagewalk_streams_id_seq', 1, true);
ALTER TABLE ONLY format_1.pagewalk_allowances
    ADD CONSTRAINT pagewalk_allowances_pkey PRIMARY KEY (quota, per);
ALTER TABLE ONLY format_1.pagewalk_landings
    ADD CONSTRAINT pagewalk_landings_pkey PRIMARY KEY (quota, number);
ALTER TABLE ONLY format_1.pagewalk_quotas
    ADD CONSTRAINT pagewalk_quotas_key_hash_key UNIQUE (key_hash);
ALTER TABLE ONLY format_1.pagewalk_quotas
    ADD CONSTRAINT pagewalk_quotas_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_1.pagewalk_rows
    ADD CONSTRAINT pagewalk_rows_pkey PRIMARY KEY (stream, key);
ALTER TABLE ONLY format_1.pagewalk_streams
    ADD CONSTRAINT pagewalk_streams_api_scope_resource_filter_key UNIQUE (api, scope, resource, filter);
ALTER TABLE ONLY format_1.pagewalk_streams
    ADD CONSTRAINT pagewalk_streams_pkey PRIMARY KEY (id);
ALTER TABLE ONLY format_1.pagewalk_turns
    ADD CONSTRAINT pagewalk_turns_pkey PRIMARY KEY (stream);
CREATE INDEX pagewalk_landings_quota_at_number_idx ON format_1.pagewalk_landings USING btree (quota, at, number) WHERE (at > 0);
