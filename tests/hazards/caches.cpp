#include <support/bent_list.hpp>

#include <map>

// A cache between the walk and the server.
namespace caches_test {
namespace {
using namespace check;

/// Once `frozen`, it gives the reply that it holds for a URL, with a fresh `Date`.
struct cache {
    bent_list* origin;
    bool heeds_no_cache = false;
    bool frozen = false;
    std::map<std::string, pagewalk::response> held{};

    pagewalk::response operator()(const pagewalk::request& question) {
        const bool bypassed = heeds_no_cache && question.headers.find("Cache-Control") == "no-cache";
        if (!frozen || bypassed || !held.contains(question.url))
            return held[question.url] = (*origin)(question);
        pagewalk::response old = held[question.url];
        old.headers.add("Age", "3600");
        return old;
    }
};

pagewalk::http_source newest(cache& front) {
    return changes(api_of(front).list({.rows = "/rows", .total = "/total"},
                                      pagewalk::by_offset({.size_param = "size"}), newest_first(stamped())),
                   pagewalk::newest_seen());
}

TEST_CASE("an old first page moves no mark past an edit that it hides") {
    bent_list list{bent_list::numbered(250)};
    std::reverse(list.rows.begin(), list.rows.end());
    cache front{&list};
    timed_mirror copy;
    copy.sync(newest(front));

    front.frozen = true;
    list.take(7);
    list.rows.insert(list.rows.begin(), {7, at(copy.now - 1800), "", 1});
    copy.sync(newest(front));
    CHECK(copy.lost(newest(front), list) == 1);

    front.frozen = false;
    copy.sync(newest(front));
    CHECK(copy.lost(newest(front), list) == 0);
}

TEST_CASE("an old reply is no witness against a row") {
    bent_list list{bent_list::numbered(20)};
    cache front{&list};
    const auto source = api_of(front).list({.rows = "/rows", .total = "/total", .stable_order = true},
                                           pagewalk::by_offset({.size_param = "size"}), stamped());
    timed_mirror copy;
    copy.sync(source);
    const auto before = front.held;
    list.rows.push_back({21, at(21)});
    copy.sync(source);
    front.held = before;
    front.frozen = true;
    SUBCASE("from a cache that heeds no request") {
        CHECK(contains(copy.reconcile(source).kept_because, "`Age`"));
    }
    SUBCASE("and one that does is passed") {
        front.heeds_no_cache = true;
        CHECK(copy.reconcile(source).surplus == 0);
    }
    CHECK(copy.lost(source, list) == 0);
}

} // namespace
} // namespace caches_test
