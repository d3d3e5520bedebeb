#pragma once

#include <pagewalk/cursor/by_position.hpp>
#include <pagewalk/cursor/single_page.hpp>
#include <pagewalk/http/quota_window.hpp>
#include <pagewalk/source/api.hpp>
#include <pagewalk/source/changes.hpp>
#include <pagewalk/sync/reconcile.hpp>
#include <pagewalk/watermark/server_mark.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pagewalk::apis {

/// The names that the vendor's guide does not state.
struct earhiva_assumed {
    std::string page_param = "page";
    std::string size_param = "pageSize";
    std::string rows = "/items";
    field version = "/updatedAt"; ///< May be missing from the rows; `{}` ignores it.
    std::function<std::string(const pagewalk::version&)> spell_date{}; ///< RFC 3339 in UTC by default.
    field error_code = "/code";
    field error_message = "/message";
    std::string codelist_rows = "/items";
    field codelist_key = field("/code").or_else("/id");
    std::string document_status = "/status";
    std::string document_type = "application/xml";
};

struct earhiva_settings {
    std::string token{};
    std::string base_url{};
    std::string scope{}; ///< Names the organisation. The base URL by default.
    std::uint64_t page_size = 500;
    earhiva_assumed assumed{};
    std::optional<pagewalk::auth> auth{}; ///< In place of the assumed bearer token.
    pagewalk::headers headers{};
    pagewalk::traffic traffic{};
};

/// Bounds on when documents were created. `from` is inclusive; the guide does not say whether `to` is.
struct created_between {
    std::optional<instant> from{};
    std::optional<instant> to{};
};

/// eArhiva's integration API. The resources are `inbound` and `outbound`.
class earhiva {
public:
    earhiva(any_transport http, earhiva_settings settings)
        : settings_(std::move(settings)),
          api_(std::move(http),
               {.base_url = settings_.base_url,
                .auth = settings_.auth.value_or(bearer(settings_.token)),
                .headers = settings_.headers,
                .scope = settings_.scope.empty() ? api({}, {.base_url = settings_.base_url}).name()
                                                 : settings_.scope,
                .name = "earhiva",
                .errors = {.code = settings_.assumed.error_code,
                           .message = settings_.assumed.error_message,
                           .size_code = "EARH-3005"},
                .traffic = settings_.traffic}) {}

    /// The documents by creation, newest first.
    [[nodiscard]] http_source list(std::string_view resource, const created_between& range = {}) const {
        endpoint where = documents(resource, "created");
        where.stable_order = true;
        if (range.from)
            where.query.push_back({"dateFrom", spell(*range.from)});
        if (range.to) {
            where.query.push_back({"dateTo", spell(*range.to)});
            where.until = {};
        }
        if (range.from || range.to)
            where.filter.reset();
        return api_.list(std::move(where), pages(), updated());
    }

    /// The documents changed since the checkpoint. `reconcile` compares by `list`.
    [[nodiscard]] http_source changes(std::string_view resource) const {
        endpoint where = documents(resource, "updated");
        where.since = "dateFrom";
        where.trust.since = true; // It is sent the server's own `nextFrom`.
        return with_listing(
            pagewalk::changes(
                api_.list(std::move(where), pages(), updated()),
                server_mark({.at = "/nextFrom", .margin = std::chrono::minutes(5), .param = "dateFrom"})),
            list(resource));
    }

    /// The inbound documents that were not taken yet. You may take them as you read: none is skipped, and
    /// those that you leave come once.
    [[nodiscard]] http_source not_imported() const {
        endpoint where = documents("inbound", "created");
        where.query.push_back({"onlyNotImported", "true"});
        where.filter = "onlyNotImported=true";
        where.stable_order = true;
        return api_.list(std::move(where), pages(), updated());
    }

    /// A code list, which comes whole.
    [[nodiscard]] http_source codelist(std::string_view type) const {
        return api_.list({.path = path("codelists", type),
                          .rows = settings_.assumed.codelist_rows,
                          .key = settings_.assumed.codelist_key},
                         single_page());
    }

    /// The limit of one key, for a `quota` or a `postgres_quota`. Replies do not reveal it; ask the key's
    /// owner.
    static std::vector<quota_window> windows(std::uint64_t minute) {
        return {{minute, std::chrono::minutes(1)}};
    }

    [[nodiscard]] const api& connection() const { return api_; }
    [[nodiscard]] const earhiva_assumed& assumed() const { return settings_.assumed; }

private:
    [[nodiscard]] endpoint documents(std::string_view resource, const char* by) const {
        return {.path = std::string(resource),
                .query = {{"by", by}},
                .rows = settings_.assumed.rows,
                .key = "/docUid",
                .total = "/totalCount",
                .until = "dateTo",
                .bounds = {.inclusive = false, // Only `dateFrom` is stated to be.
                           .spell = settings_.assumed.spell_date},
                .filter = ""};
    }

    [[nodiscard]] std::string spell(instant time) const {
        return settings_.assumed.spell_date ? settings_.assumed.spell_date(time) : time.to_string();
    }

    [[nodiscard]] by_page pages() const {
        return by_page({.param = settings_.assumed.page_param,
                        .size_param = settings_.assumed.size_param,
                        .size = settings_.page_size});
    }

    // The guide says "newest first" but not by what, so no order is declared.
    [[nodiscard]] decltype(timestamp({})) updated() const {
        return timestamp(settings_.assumed.version, {.keep_missing = true});
    }

    earhiva_settings settings_;
    api api_;
};

} // namespace pagewalk::apis
