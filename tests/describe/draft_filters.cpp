#include "support/replies.hpp"

#include <pagewalk/describe/draft.hpp>

#include <functional>

namespace draft_filters_test {
namespace {

using namespace check;
namespace pw = pagewalk;
using pw::detail::cat;

/// 30 rows in pages of 10, an hour apart. The filter finds its time after `lead` in the parameter `name`, and
/// reads its digits in local time.
struct site {
    std::string name;
    std::string lead{};
    std::function<std::string(int, pw::instant)> members = [](int id, pw::instant time) {
        return cat({R"("id":)", id, R"(,"updated":")", time.to_string(), "\""});
    };
    std::chrono::hours east{};

    pw::response operator()(const pw::request& question) const {
        const auto asked_for = [&](const std::string& which) {
            return pw::detail::query_value(question.url, which);
        };
        pw::instant since = pw::instant::min();
        if (const auto filter = asked_for(name)) {
            const auto time = filter->starts_with(lead)
                                  ? pw::detail::try_instant(filter->substr(lead.size(), 19) + 'Z')
                                  : std::nullopt;
            if (!time)
                return status(400);
            since = *time - east;
        }
        std::string rows;
        int place = 0;
        for (int id = 1; id <= 30; ++id) {
            const pw::instant time = pw::instant() + 400'000h + std::chrono::hours(id);
            if (time >= since && place++ / 10 == std::stoi(asked_for("page").value_or("1")) - 1)
                rows += cat({rows.empty() ? "{" : ",{", members(id, time), "}"});
        }
        return ok('[' + rows + ']');
    }
};

/// The draft, once a mirror of it has been seen to hold every row.
std::string drafted(const site& server, const std::string& offered = "") {
    const pw::draft made = pw::describe(base_url + "/items", server, {.since = offered}, on_virtual_time());
    INFO(made.json);
    for (const pw::finding& each : made.findings)
        CHECK_MESSAGE(each.verdict != pw::verdict::fails, each.text);
    const pw::http_source list = pw::description(made.json, server).source("items");
    pw::memory_store db;
    pw::sync(list, db, on_virtual_time());
    pw::sync(list, db, on_virtual_time());
    CHECK(db.size(list.stream()) == 30);
    return made.json;
}

TEST_CASE("describe: a filter is found in each usual spelling, and under a name that is offered") {
    for (const site& server :
         std::vector<site>{{"modified_after"},
                           {"updated", ">="},
                           {"$filter", "updated ge "},
                           {"where", R"({"updated":{"$gte":{"__type":"Date","iso":")"}}) {
        CAPTURE(server.name);
        CHECK(contains(drafted(server), "newest_seen"));
    }
    CHECK(!contains(drafted({"rcstart"}), "newest_seen"));
    CHECK(contains(drafted({"rcstart"}, "rcstart"), R"("since": "rcstart")"));
    CHECK(contains(drafted({"q", "after:"}, "q=after:{}"), R"("spelled": "after:{}")"));
}

TEST_CASE("describe: the version is the field, in the zone, that the filter agrees with") {
    const auto digits = [](pw::instant time) { return time.to_string().substr(0, 19); };
    const site west{"modified_after", "",
                    [&](int id, pw::instant time) {
                        return cat({R"("id":)", id, R"(,"modified_gmt":")", digits(time), R"(","modified":")",
                                    digits(time - 5h), "\""});
                    },
                    -5h};
    CHECK(contains(drafted(west), R"({"at": "/modified", "zone": "-05:00"})"));
    site in_utc = west;
    in_utc.east = 0h;
    CHECK(contains(drafted(in_utc), R"({"at": "/modified_gmt", "zone": "+00:00"})"));
}

TEST_CASE("describe: the key is unique beyond the first page, in several fields, or none") {
    const auto with = [](const std::function<std::string(int)>& members) {
        return drafted({"since", "", [members](int id, pw::instant) { return members(id); }});
    };
    CHECK(contains(with([](int id) { return cat({R"("pageid":)", id % 15, R"(,"rcid":)", id}); }),
                   R"("key": "/rcid")"));
    CHECK(contains(with([](int id) { return cat({R"("order_id":)", id / 3, R"(,"line_id":)", id % 3}); }),
                   R"("key": ["/order_id", "/line_id"])"));
    CHECK(contains(with([](int id) { return cat({R"("land":"l)", id % 2, R"(","visits":)", id}); }),
                   R"("key": [])"));
}

} // namespace
} // namespace draft_filters_test
