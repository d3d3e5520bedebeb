// Each mistake stands after the code that it differs from. See check_mistakes.py.

#include <pagewalk/cursor/by_position.hpp>
#include <pagewalk/cursor/reanchor.hpp>
#include <pagewalk/json/mapping.hpp>
#include <pagewalk/source/changes.hpp>
#include <pagewalk/source/function_source.hpp>
#include <pagewalk/store/memory.hpp>
#include <pagewalk/views/limit.hpp>
#include <pagewalk/views/rows.hpp>
#include <pagewalk/watermark/durable_cursor.hpp>
#include <pagewalk/watermark/highest_seen.hpp>
#include <pagewalk/watermark/newest_seen.hpp>

#include <string>
#include <vector>

using namespace pagewalk;

template <class Version>
struct versioned {
    std::string key;
    Version version;
};
using dated = versioned<instant>;
using numbered = versioned<int>;

struct invoice {
    int number;
    instant changed;
    std::string changed_text;
};

template <>
struct pagewalk::row_traits<invoice> {
    static constexpr auto key = &invoice::number;
#if !defined(MISTAKE) || MISTAKE != 8
    static constexpr auto version = &invoice::changed;
#else
    static constexpr auto version = &invoice::changed_text;
#endif
};

template <class Row>
page<Row> with_token(const position&);
template <class Row>
std::vector<Row> only_rows(const position&);

void attempts([[maybe_unused]] const row& borrowed) {
#ifndef MISTAKE
    changes(source(with_token<dated>, by_durable_token()), durable_cursor());
#elif MISTAKE == 1 // It needs by_durable_token
    changes(source(with_token<dated>, by_page()), durable_cursor());
#endif

#ifndef MISTAKE
    changes(source(with_token<dated>, by_token()), newest_seen());
#elif MISTAKE == 2 // these rows have none. Declare one
    changes(source(with_token<std::string>, by_token()), newest_seen());
#endif

#ifndef MISTAKE
    changes(source(with_token<numbered>, by_token()), highest_seen());
#elif MISTAKE == 3 // integers take highest_seen
    changes(source(with_token<numbered>, by_token()), newest_seen());
#endif

#ifndef MISTAKE
    source<order::oldest_first>(with_token<dated>, reanchor(by_page()));
#elif MISTAKE == 4 // reanchor needs one that is declared oldest first
    source<order::newest_first>(with_token<dated>, reanchor(by_page()));
#elif MISTAKE == 5 // an order is by version
    source<order::oldest_first>(with_token<std::string>, reanchor(by_page()));
#endif

#ifndef MISTAKE
    const auto kept = borrowed.own();
#elif MISTAKE == 6 // keep it with `.own()`
    const auto kept = borrowed;
#endif

#ifndef MISTAKE
    source(only_rows<dated>, by_offset());
#elif MISTAKE == 7 // the function must return pagewalk::page<Row>
    source(only_rows<dated>, by_token());
#endif

#ifndef MISTAKE
    source(only_rows<invoice>, by_offset());
#elif MISTAKE == 8 // row_traits::version must give an instant
    source(only_rows<invoice>, by_offset());
#endif

#ifndef MISTAKE
    rows(source(only_rows<dated>, by_offset())) | limit(3);
#elif MISTAKE == 9  // A source is no range
    source(only_rows<dated>, by_offset()) | limit(3);
#elif MISTAKE == 10 // loop over rows(source)
    for (const auto& each : source(only_rows<dated>, by_offset())) {
    }
#endif

#ifndef MISTAKE
    borrowed_member("/v", &versioned<std::string_view>::version);
#elif MISTAKE == 11 // would point into a page
    member("/v", &versioned<std::string_view>::version);
#elif MISTAKE == 12 // give `member` a converter or a mapping
    member("/v", &versioned<order>::version);
#endif

#ifndef MISTAKE
    source(only_rows<dated>, by_last_key());
    memory_store<dated>();
#elif MISTAKE == 13 // by_last_key needs rows with a key
    source(only_rows<double>, by_last_key());
#elif MISTAKE == 14 // memory_store holds rows by key
    memory_store<double>();
#endif

#ifndef MISTAKE
    static_cast<void>(memory_store<>().find({}, "7", mapping<dated>{}));
#elif MISTAKE == 15 // include <pagewalk/json/pfr.hpp>
    memory_store<>().find<dated>({}, "7");
#endif
}
