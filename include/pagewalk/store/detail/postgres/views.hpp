#pragma once

// Brings a view up to date, and keeps what a user has built on it. All of it runs in one transaction.

#include <pagewalk/core/detail/hash.hpp>
#include <pagewalk/store/detail/postgres/connection.hpp>
#include <pagewalk/store/detail/sql_view.hpp>

#include <string>
#include <utility>

namespace pagewalk::detail {

/// Given a view and a draft of its successor: the successor's columns with the view's own first, as `CREATE
/// OR REPLACE` needs them, and the view's options. No row if a column would go or change its type.
inline constexpr const char* columns_in_place = R"(
WITH was AS (SELECT attname, atttypid, attnum FROM pg_attribute WHERE attrelid = $1::text::regclass),
     next AS (SELECT attname, atttypid, attnum FROM pg_attribute WHERE attrelid = $2::text::regclass)
SELECT string_agg(quote_ident(attname), ', ' ORDER BY was.attnum, next.attnum),
       coalesce((SELECT ' WITH (' || array_to_string(reloptions, ', ') || ')' FROM pg_class
                 WHERE oid = $1::text::regclass), '')
FROM next LEFT JOIN was USING (attname, atttypid)
HAVING count(was.attnum) = (SELECT count(*) FROM was))";

/// Given the same two: the statements that give the successor, once it has the view's name, the view's owner,
/// options, grants, triggers and comments, and that point the views which read it there.
inline constexpr const char* statements_of_succession = R"(
WITH was AS (SELECT * FROM pg_class WHERE oid = $1::text::regclass),
     kept AS (SELECT a.* FROM pg_attribute a JOIN pg_attribute b USING (attname)
              WHERE a.attrelid = $1::text::regclass AND b.attrelid = $2::text::regclass),
     grants AS (SELECT '' AS place, (aclexplode(coalesce(relacl, acldefault('r', relowner)))).* FROM was
                UNION ALL SELECT format('(%I)', attname), (aclexplode(attacl)).* FROM kept)
SELECT string_agg(statement, ';' ORDER BY turn) FROM (
    SELECT 1, format('REVOKE ALL ON %s FROM %s', $1, coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'))
    FROM pg_class, aclexplode(relacl) WHERE oid = $2::text::regclass
    UNION ALL SELECT 2, format('ALTER VIEW %s OWNER TO %s', $1, relowner::regrole) FROM was
    UNION ALL SELECT 3, format('ALTER VIEW %s SET (%s)', $1, unnest(reloptions)) FROM was
    UNION ALL SELECT 3, format('GRANT %s %s ON %s TO %s %s', privilege_type, place, $1,
                               coalesce(nullif(grantee, 0)::regrole::text, 'PUBLIC'),
                               CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END) FROM grants
    UNION ALL SELECT 3, pg_get_triggerdef(t.oid) FROM pg_trigger t JOIN was ON tgrelid = was.oid
    UNION ALL SELECT 3, format('COMMENT ON COLUMN %s.%I IS %L', $1, attname, col_description(attrelid, attnum))
    FROM kept
    UNION ALL SELECT 4, format('CREATE OR REPLACE VIEW %s %s AS %s', oid::regclass,
                               'WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(oid))
    FROM pg_class WHERE relkind = 'v' AND oid <> $1::text::regclass AND oid IN (
        SELECT ev_class FROM pg_rewrite JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = oid
        WHERE refclassid = 'pg_class'::regclass AND refobjid = $1::text::regclass)
) each (turn, statement))";

/// PostgreSQL can add columns to a view, and nothing else. For other changes a new view takes its place.
inline void change_view(postgres_connection& db, const sql_view& view) {
    const std::string home(db.run("SELECT relnamespace::regnamespace::text FROM pg_class "
                                  "WHERE oid = $1::text::regclass",
                                  view.name)
                               .text(0, 0));
    const std::string scratch = cat({"pagewalk_", to_hex(hash_bytes(view.name))});
    const std::string draft = cat({home, ".", scratch});
    db.run_script(cat({"CREATE VIEW ", draft, " AS ", view.select}).c_str());
    if (const auto columns = db.run(columns_in_place, view.name, draft); !columns.empty()) {
        db.run_script(
            cat({"DROP VIEW ", draft, "; CREATE OR REPLACE VIEW ", home, ".", view.name, columns.text(0, 1),
                 " AS SELECT ", columns.text(0, 0), " FROM (", view.select, ") described"})
                .c_str());
        return;
    }
    const auto succession = db.run(statements_of_succession, view.name, draft);
    try {
        db.run_script(
            cat({"ALTER VIEW ", view.name, " RENAME TO ", scratch, "_was; ALTER VIEW ", draft, " RENAME TO ",
                 view.name, "; ", succession.text(0, 0), "; DROP VIEW ", draft, "_was"})
                .c_str());
    } catch (error& problem) {
        if (error_details fault = problem.details(); !fault.transient && !fault.code.empty()) {
            fault.cause = cat({"the view ", view.name,
                               " stays as it is, since something of yours that is built "
                               "on it cannot follow the change of its columns: ",
                               fault.cause});
            amend(problem, std::move(fault));
        }
        throw;
    }
}

/// Returns whether there was anything to do.
inline bool define_view(postgres_connection& db, const sql_view& view) {
    db.run("SELECT pg_advisory_xact_lock(hashtext('pagewalk view'), hashtext($1))", view.name);
    // The server respells a view's definition, so the view's comment keeps ours.
    const auto found = db.run(
        "SELECT coalesce(obj_description(to_regclass($1), 'pg_class'), '') WHERE to_regclass($1) IS NOT NULL",
        view.name);
    if (found.empty())
        db.run_script(view.create.c_str());
    else if (view.replaces(found.text(0, 0)))
        change_view(db, view);
    else
        return false;
    const auto comment =
        db.run("SELECT format('COMMENT ON VIEW %s IS %L', $1::text, $2::text)", view.name, view.create);
    db.run_script(std::string(comment.text(0, 0)).c_str());
    return true;
}

} // namespace pagewalk::detail
