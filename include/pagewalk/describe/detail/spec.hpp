#pragma once

#include <pagewalk/describe/settings.hpp>
#include <pagewalk/http/quota_window.hpp>
#include <pagewalk/source/api.hpp>
#include <pagewalk/source/detail/walk_plan.hpp>
#include <pagewalk/watermark/policy.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

// A description once it is read. Cursors and policies are already erased, so one type serves every list.
namespace pagewalk::detail::describing {

enum class paging : std::uint8_t { single, page, offset, token, link, last_key };

struct cursor_spec {
    paging kind = paging::single;
    std::string place{}; ///< Its name in messages, such as `cursor.reanchor.by_page`.
    std::function<void(walk_plan&)> install{};
    bool durable = false;
    bool reanchors = false;
    // What `check` needs of its settings.
    std::uint64_t size = 0;
    bool sized = false;   ///< The server is sent the size.
    bool repeats = false; ///< A page begins with the last row of the one before.
    bool scroll = false;
    field next{};
    std::vector<param> params{};
};

struct policy_spec {
    std::string name{}; ///< Empty if the list has none.
    std::function<void(walk_plan&)> install{};
    policy_needs needs{};
};

enum class column_type : std::uint8_t { text, integer, real, decimal, boolean, timestamp, json };

struct column {
    std::string name{};
    std::string at{};
    column_type type = column_type::text;
    std::string of{};       ///< The ancestor list whose row holds it; empty for the row itself.
    std::string variable{}; ///< It is the value of this variable instead.
};

using variable_values = std::map<std::string, std::string, std::less<>>;

struct list_spec {
    std::string name{};
    endpoint where{};
    cursor_spec cursor{};
    version_layout versions{};
    pagewalk::order order = pagewalk::order::other;
    policy_spec policy{};
    std::shared_ptr<const list_spec> listing{}; ///< What `reconcile` reads in its place.
    std::string parent{};
    std::vector<column> columns{};
    std::vector<variable_values> for_each =
        std::vector<variable_values>(1); ///< Every combination of its values.
    std::set<std::string> variables{};   ///< Those that its requests take.
};

struct api_spec {
    pagewalk::api api;
    std::vector<quota_window> windows{};
    std::vector<list_spec> lists{};
    std::map<std::string, std::size_t, std::less<>> places{}; ///< In `lists`, by name.
    variable_values variables{};
    bool signs_in = false;
    /// The lists that have views, by their names in lower case and cut as in PostgreSQL.
    std::multimap<std::string, std::size_t> views{};
};

} // namespace pagewalk::detail::describing
