#pragma once

// Opens the store that `--db` names.

#include "arguments.hpp"

#include <pagewalk/store/sqlite.hpp>

#ifdef MIRROR_HAS_POSTGRES
#include <pagewalk/store/postgres.hpp>
#endif

#include <string>

namespace mirror {

/// A mistyped URL is no file name: a message about that would show its password.
inline bool is_postgres(const std::string& db) {
    return db.starts_with("postgresql:") || db.starts_with("postgres:") ||
           db.find("://") != std::string::npos;
}

/// Returns `work(store)`. `stop` ends every wait for the database.
template <class Work>
int with_store(const std::string& db, const pagewalk::cancellation& stop, Work work) {
    if (!is_postgres(db)) {
        pagewalk::sqlite_store store(db, {.cancel = stop});
        return work(store);
    }
#ifdef MIRROR_HAS_POSTGRES
    pagewalk::postgres_store store(db, {.cancel = stop});
    return work(store);
#else
    throw usage_error("this build has no PostgreSQL support; install libpq and build it again");
#endif
}

} // namespace mirror
