#include "views.hpp"

#include "database.hpp"

#include <chrono>
#include <stdexcept>

namespace mirror {

namespace {

constexpr std::chrono::seconds view_patience(30);

std::string sql_name(const std::string& name) {
    std::string out = "\"";
    for (const char c : name)
        out.append(c == '"' ? 2 : 1, c);
    return out + '"';
}

void require_our_view(const std::string& list, std::string_view definition) {
    if (definition.find("pagewalk_rows r") == std::string_view::npos)
        throw std::runtime_error("the database has a table or view " + sql_name(list) +
                                 " of its own; give the list another name");
}

void make_sqlite_view(const std::string& path, const std::string& list, const std::string& create,
                      const pagewalk::cancellation& stop) {
    pagewalk::detail::sqlite_connection db(path, view_patience, stop);
    const auto is_current = [&] {
        auto found = db.select("SELECT sql FROM sqlite_master WHERE name = ? COLLATE NOCASE", list);
        if (!found.next())
            return false;
        require_our_view(list, found.text(0));
        return found.text(0) == create;
    };
    if (is_current())
        return;
    db.transaction("BEGIN IMMEDIATE", [&] {
        db.run_script(("DROP VIEW IF EXISTS " + sql_name(list) + "; " + create).c_str());
        return true;
    });
}

#ifdef MIRROR_HAS_POSTGRES
/// The server respells a view's definition, so the view's comment keeps ours.
void make_postgres_view(const std::string& url, const std::string& list, const std::string& create,
                        const pagewalk::cancellation& stop) {
    pagewalk::detail::postgres_connection db(url, view_patience, stop);
    const std::string name = sql_name(list);
    db.transaction([&] {
        db.run("SELECT pg_advisory_xact_lock(hashtext('pagewalk view'), hashtext($1))", name);
        const auto found = db.run("SELECT coalesce(obj_description(to_regclass($1), 'pg_class'), '') "
                                  "WHERE to_regclass($1) IS NOT NULL",
                                  name);
        if (!found.empty())
            require_our_view(list, found.text(0, 0));
        if (!found.empty() && found.text(0, 0) == create)
            return true;
        const auto comment =
            db.run("SELECT format('COMMENT ON VIEW %s IS %L', $1::text, $2::text)", name, create);
        db.run_script(((found.empty() ? "" : "DROP VIEW " + name + "; ") + create + "; " +
                       std::string(comment.text(0, 0)))
                          .c_str());
        return true;
    });
}
#endif

} // namespace

void make_view(const std::string& db, const pagewalk::description& described, const std::string& list,
               const pagewalk::cancellation& stop) {
    using pagewalk::sql_dialect;
    const std::string select =
        described.select(list, is_postgres(db) ? sql_dialect::postgres : sql_dialect::sqlite);
    if (select.empty())
        return;
    const std::string create = "CREATE VIEW " + sql_name(list) + " AS " + select;
    if (!is_postgres(db))
        make_sqlite_view(db, list, create, stop);
#ifdef MIRROR_HAS_POSTGRES
    else
        make_postgres_view(db, list, create, stop);
#endif
}

} // namespace mirror
