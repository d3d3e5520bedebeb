// Reads rows as plain structs, and keeps them in SQLite.
#include <pagewalk/json/pfr.hpp>
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/store/sqlite.hpp>

#include <iostream>

// [structs]
enum class status : std::uint8_t { open, closed };

template <>
struct pagewalk::json_traits<status> {
    static constexpr std::array names{std::pair{"open", status::open}, std::pair{"closed", status::closed}};
};

struct user {
    std::string login;
};

struct issue {
    std::int64_t id;
    std::string title;
    status state;
    std::optional<user> assignee;
    pagewalk::instant updated_at;
};
// [/structs]

template <>
struct pagewalk::row_traits<issue> {
    static constexpr auto key = &issue::id;
};

int main() {
    const auto stand_in = [](const pagewalk::request&) { // In place of pagewalk::curl_transport().
        return pagewalk::response{.body = R"([{"id": 7, "title": "Slow start", "state": "open",
            "assignee": {"login": "ana"}, "updated_at": "2031-02-28T09:30:00Z"}])"};
    };
    const pagewalk::api tracker(stand_in, {.base_url = "https://tracker.example"});
    const auto issues = tracker.list({.path = "issues"}, pagewalk::single_page());

    // [rows]
    for (const issue& each : pagewalk::rows<issue>(issues))
        std::cout << each.id << ' ' << each.title << ", changed " << each.updated_at << '\n';
    // [/rows]

    pagewalk::sqlite_store mirror(":memory:");
    pagewalk::sync(issues, mirror);
    const issue seven = mirror.find<issue>(issues.stream(), "7").value();

    struct summary {
        std::int64_t id;
        std::string owner;
    };
    const auto to_summary = pagewalk::by_name({pagewalk::member("/assignee/login", &summary::owner)});
    for (const summary& each : pagewalk::rows(issues, to_summary))
        std::cout << each.id << " is with " << each.owner << '\n';

    const auto drafts =
        pagewalk::source([&](const pagewalk::position&) { return std::vector{seven}; },
                         pagewalk::single_page(), {.stream = {.api = "desk", .resource = "drafts"}});
    pagewalk::sync(drafts, mirror);
    return mirror.snapshot<issue>(drafts.stream()).at("7").assignee.value().login == "ana" ? 0 : 1;
}
