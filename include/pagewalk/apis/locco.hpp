#pragma once

#include <pagewalk/cursor/by_position.hpp>
#include <pagewalk/cursor/reanchor.hpp>
#include <pagewalk/http/quota_window.hpp>
#include <pagewalk/source/api.hpp>
#include <pagewalk/source/changes.hpp>
#include <pagewalk/watermark/newest_seen.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::apis {

struct locco_settings {
    std::string token{};
    std::string company_id{};
    std::string base_url = "https://api.locco.hr";
    std::string scope{}; ///< The company id by default.
    duration margin = std::chrono::minutes(5);
    std::uint64_t page_size = 100;
    /// The first load's `modifiedSince`. The guide vouches for this date as equal to none.
    instant earliest = std::chrono::sys_days(std::chrono::year(2000) / 1 / 1);
    std::string status_param = "status"; ///< Assumed.
    pagewalk::headers headers{};
    pagewalk::traffic traffic{};
};

struct locco_sort {
    std::string by{};
    bool descending = false;
};

/// locco's partner API, v1.
class locco {
public:
    locco(any_transport http, locco_settings settings)
        : settings_(std::move(settings)), api_(std::move(http), common(settings_)) {}

    /// Every row of `employees`, `vehicles`, `cost-centers`, `departments`, `travel-entries`, `payouts` or
    /// `webhooks`.
    [[nodiscard]] http_source list(std::string_view resource, const locco_sort& sort = {}) const {
        endpoint where = rows_of(resource);
        if (!sort.by.empty())
            where.query = {{"sort", sort.by}, {"sortDir", sort.descending ? "desc" : "asc"}};
        where.filter = ""; // The same rows, in another order.
        return api_.list(std::move(where), pages(), updated());
    }

    /// The rows changed since the checkpoint. `modifiedSince` is always sent, since only it brings the order.
    [[nodiscard]] http_source changes(std::string_view resource) const {
        endpoint where = rows_of(resource);
        where.since = "modifiedSince";
        where.bounds.earliest = settings_.earliest;
        return pagewalk::changes(api_.list(std::move(where), reanchor(pages()), oldest_first(updated())),
                                 newest_seen({.margin = settings_.margin}));
    }

    /// A webhook's deliveries, of one status if given. They are only ever added to, and take no
    /// `modifiedSince`. `fetch` polls one of them, at a path that is assumed, so a 404 removes nothing.
    [[nodiscard]] http_source deliveries(std::string_view webhook_id, const std::string& status = {}) const {
        endpoint where = rows_of(path("webhooks", webhook_id, "deliveries"));
        where.never_deletes = status.empty();
        where.item = {};
        if (!status.empty())
            where.query = {{settings_.status_param, status}};
        return api_.list(std::move(where), pages());
    }

    /// The limits of one key, for a `quota` or a `postgres_quota`.
    static std::vector<quota_window> windows(std::uint64_t second = 100, std::uint64_t hour = 10'000,
                                             std::uint64_t day = 200'000) {
        return {{second, std::chrono::seconds(1), "X-RateLimit-Remaining-Second"},
                {hour, std::chrono::hours(1), "X-RateLimit-Remaining-Hour"},
                {day, std::chrono::days(1), "X-RateLimit-Remaining-Day"}};
    }

private:
    static api_settings common(const locco_settings& given) {
        pagewalk::headers lines = given.headers;
        if (!given.company_id.empty())
            lines.set("X-Company-Id", given.company_id);
        std::string company = lines.find("X-Company-Id").value_or("");
        company.erase(0, company.find_first_not_of(" \t\r\n"));
        company.erase(company.find_last_not_of(" \t\r\n") + 1);
        if (company.empty())
            throw error(error_kind::bad_setting, "locco needs a `company_id`, which is sent as X-Company-Id");
        std::string base_url = given.base_url;
        const std::size_t path_end = std::min(base_url.find_first_of("?#"), base_url.size());
        base_url.insert(path_end, base_url.substr(0, path_end).ends_with('/') ? "api/v1" : "/api/v1");
        return {.base_url = std::move(base_url),
                .auth = bearer(given.token),
                .headers = std::move(lines),
                .scope = given.scope.empty() ? company : given.scope,
                .name = "locco",
                .traffic = given.traffic};
    }

    static endpoint rows_of(std::string_view resource) {
        return {.path = std::string(resource),
                .rows = "/items",
                .total = "/total",
                .pages = "/totalPages",
                .item = {.absent_is_deleted = true}};
    }

    [[nodiscard]] by_page pages() const {
        return by_page({.size_param = "pageSize", .size = settings_.page_size, .size_echo = "/pageSize"});
    }

    static decltype(timestamp({})) updated() { return timestamp(field("/updatedAt").or_else("/createdAt")); }

    locco_settings settings_;
    api api_;
};

} // namespace pagewalk::apis
