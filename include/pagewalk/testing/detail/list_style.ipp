// Defines what list_style.hpp declares.

#include <pagewalk/cursor/by_last_key.hpp>
#include <pagewalk/cursor/by_link.hpp>
#include <pagewalk/cursor/by_position.hpp>
#include <pagewalk/cursor/by_token.hpp>
#include <pagewalk/cursor/single_page.hpp>
#include <pagewalk/source/detail/http_list.hpp>
#include <pagewalk/source/detail/mark_keeper.hpp>

namespace pagewalk::detail {

list_style::list_style(const http_source& list)
    : where(endpoint_of(list)),
      versions(access::state(list)->layout().version),
      traits(parts_of(list).plan->traits) {
    if (where.decoder)
        fail(error_kind::bad_setting,
             {"the simulated server writes only JSON; leave out the endpoint's `decoder`"});
    bare = access::state(list)->ask({}, {}, {});
    path = url_parts(bare.url).path;
    const walk_plan& plan = *parts_of(list).plan;
    read_cursor(*plan.cursor);
    if (const auto* policy = plan.policy ? target<server_mark>(*plan.policy) : nullptr)
        mark = access::settings(*policy);
    if (const auto* policy = plan.policy ? target<sync_token>(*plan.policy) : nullptr)
        sync = access::settings(*policy);
}

void list_style::read_cursor(const erased_cursor& steer) {
    const auto take = [this](paging kind, const auto& settings) {
        by = kind;
        size_param = settings.size_param;
        size = settings.size;
    };
    const position_cursor* numbers = target<by_page>(steer);
    const token_cursor* durable = target<by_durable_token>(steer);
    if (const position_cursor* found = numbers != nullptr ? numbers : target<by_offset>(steer)) {
        const position_settings& settings = access::settings(*found);
        take(numbers != nullptr ? paging::page : paging::offset, settings);
        position = settings.param;
        size_echo = settings.size_echo;
        from_zero = settings.from_zero;
    } else if (const token_cursor* tokens = durable != nullptr ? durable : target<by_token>(steer)) {
        const token_settings& settings = access::settings(*tokens);
        take(paging::token, settings);
        position = settings.param;
        next = settings.next;
        first_token = settings.first;
        token_always = durable != nullptr || settings.until_empty || settings.scroll;
    } else if (const auto* links = target<by_link>(steer)) {
        take(paging::link, access::settings(*links));
        position = "simulated_token";
        next = access::settings(*links).next;
    } else if (const auto* keys = target<by_last_key>(steer)) {
        const last_key_settings& settings = access::settings(*keys);
        take(paging::keyset, settings);
        parts = {{settings.last, settings.param}};
        inclusive = settings.inclusive;
    } else if (const auto* keyset = target<by_keyset<>>(steer)) {
        take(paging::keyset, access::settings(*keyset));
        parts = access::settings(*keyset).parts;
    } else if (target<single_page>(steer) == nullptr) {
        fail(
            error_kind::bad_setting,
            {"the simulated server knows only the shipped cursors; answer for one of your own in `before_request`"});
    }
}

} // namespace pagewalk::detail
