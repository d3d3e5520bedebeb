#pragma once

#include <pagewalk/store/detail/postgres/connection.hpp>

#include <cstdint>
#include <string>

namespace pagewalk::detail {

inline constexpr std::int64_t postgres_format = 2;

// `json` keeps a body's bytes, where `jsonb` would reorder them and refuse some. Rows have no foreign key,
// which would cost a query for each.
inline constexpr const char* postgres_mirror_tables = R"(
CREATE TABLE pagewalk_format (version integer NOT NULL);
INSERT INTO pagewalk_format VALUES (1);
CREATE TABLE pagewalk_streams (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    api text NOT NULL, scope text NOT NULL, resource text NOT NULL, filter text NOT NULL,
    checkpoint text,
    UNIQUE (api, scope, resource, filter));
CREATE TABLE pagewalk_rows (
    stream bigint NOT NULL,
    key text COLLATE "C" NOT NULL,
    body json NOT NULL,
    raw_key bytea,
    PRIMARY KEY (stream, key));
CREATE TABLE pagewalk_turns (stream bigint PRIMARY KEY, claimed timestamptz NOT NULL);
)";

// Each step of a quota is one call, so no worker can be paused while it holds a quota's row. Times are
// microseconds since 1970. A request's ticket is its deadline; once it has ended it is a numbered landing.
inline constexpr const char* postgres_quota_tables = R"(
CREATE TABLE pagewalk_quotas (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key_hash text NOT NULL UNIQUE,
    latest bigint NOT NULL DEFAULT 0,
    paused_until bigint NOT NULL DEFAULT 0,
    in_flight bigint[] NOT NULL DEFAULT '{}',
    landed bigint NOT NULL DEFAULT 0,
    remembered bigint NOT NULL DEFAULT 0);
CREATE TABLE pagewalk_landings (
    quota bigint, number bigint, at bigint NOT NULL, PRIMARY KEY (quota, number));
-- Partial, so that the planner cannot prefer it for a search by number.
CREATE INDEX ON pagewalk_landings (quota, at, number) WHERE at > 0;
CREATE TABLE pagewalk_allowances (
    quota bigint, per bigint, remaining bigint NOT NULL, until bigint NOT NULL, PRIMARY KEY (quota, per));

-- Locks a quota, moves its clock on, and lands the request with this ticket and all that are overdue.
CREATE FUNCTION pagewalk_advance(hash text, sizes bigint[], ticket bigint, pause bigint)
RETURNS pagewalk_quotas LANGUAGE plpgsql AS $$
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

-- Gives a ticket, or else the time to wait.
CREATE FUNCTION pagewalk_acquire(hash text, sizes bigint[], spans bigint[], timeout bigint,
                                 OUT wait bigint, OUT ticket bigint) LANGUAGE plpgsql AS $$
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
)";

// A link at the top of a tree has the parent 0. `parent_key` is spelled as `pagewalk_rows.key` is, and the
// last three columns hold whole what others may hold only as hashes. Times are microseconds, since 1970 for
// `began`. The new tables stand beside the old, and whoever could use those can use these.
inline constexpr const char* postgres_upgrade_to_2 = R"(
DO $$
DECLARE
    old pg_class;
    path text := current_setting('search_path');
    given record;
BEGIN
    SELECT * INTO old FROM pg_class WHERE oid = 'pagewalk_streams'::regclass;
    PERFORM set_config('search_path', old.relnamespace::regnamespace::text, true);
    CREATE TABLE pagewalk_links (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        parent bigint NOT NULL, parent_key text COLLATE "C" NOT NULL, list text NOT NULL, variables text NOT NULL,
        stream bigint NOT NULL,
        parent_name text NOT NULL, raw_key bytea NOT NULL, stream_name text NOT NULL);
    CREATE UNIQUE INDEX ON pagewalk_links (parent, parent_key, list, md5(variables));
    CREATE INDEX ON pagewalk_links (stream);
    CREATE TABLE pagewalk_runs (
        stream bigint PRIMARY KEY,
        began bigint NOT NULL, took bigint NOT NULL, outcome text NOT NULL, problem text NOT NULL);
    FOR given IN SELECT * FROM aclexplode(coalesce(old.relacl, acldefault('r', old.relowner))) LOOP
        EXECUTE format('GRANT %s ON pagewalk_links, pagewalk_runs TO %s', given.privilege_type,
                       coalesce(nullif(given.grantee, 0)::regrole::text, 'PUBLIC'));
    END LOOP;
    UPDATE pagewalk_format SET version = 2;
    PERFORM set_config('search_path', path, true);
END $$;
)";

/// 0 if the search path has no tables of ours. Throws if they are of a format that this version does not
/// know.
inline std::int64_t format_of(postgres_connection& db) {
    if (db.run("SELECT FROM pg_tables WHERE tablename = 'pagewalk_format' AND "
               "schemaname = ANY (current_schemas(false))")
            .empty())
        return 0;
    const auto found = db.run("SELECT version::bigint FROM pagewalk_format");
    const std::int64_t format = found.empty() ? 0 : found.number(0, 0);
    if (format < 1 || format > postgres_format) {
        fail(error_kind::store,
             {"the PostgreSQL database has format ", format, ", and this pagewalk reads up to ",
              postgres_format, format > postgres_format ? "; upgrade it" : "; the tables are damaged"});
    }
    return format;
}

/// Makes the tables, or brings them up to date. An empty `schema` leaves the search path as it is.
inline void prepare_postgres(postgres_connection& db, const std::string& schema) {
    const auto server = db.run("SELECT current_setting('server_encoding')");
    if (server.text(0, 0) != "UTF8" && server.text(0, 0) != "SQL_ASCII") {
        fail(error_kind::bad_setting, {"the PostgreSQL database has the encoding ", server.text(0, 0),
                                       ", which cannot hold every row; create it with UTF8"});
    }
    if (!schema.empty())
        db.run("SELECT set_config('search_path', quote_ident($1), false)", schema);
    if (format_of(db) == postgres_format)
        return;
    db.transaction([&] {
        db.run("SELECT pg_advisory_xact_lock($1)", std::int64_t{0x7061676577616c6b}); // "pagewalk"
        const auto missing = db.run("SELECT format('CREATE SCHEMA %I', $1) WHERE $1 <> '' AND "
                                    "NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1::name)",
                                    schema);
        if (!missing.empty())
            db.run_script(std::string(missing.text(0, 0)).c_str());
        if (format_of(db) == 0) {
            db.run_script(postgres_mirror_tables);
            db.run_script(postgres_quota_tables);
        }
        if (format_of(db) == 1)
            db.run_script(postgres_upgrade_to_2);
        return true;
    });
}

} // namespace pagewalk::detail
