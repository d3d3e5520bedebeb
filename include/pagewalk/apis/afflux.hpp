#pragma once

#include <pagewalk/cursor/by_token.hpp>
#include <pagewalk/source/api.hpp>
#include <pagewalk/source/changes.hpp>
#include <pagewalk/sync/reconcile.hpp>
#include <pagewalk/watermark/durable_cursor.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace pagewalk::apis {

struct afflux_settings {
    std::string token{};
    std::string base_url{};
    std::string scope{}; ///< Names the account. The base URL by default.
    std::uint64_t page_size = 100;
    instant earliest = instant::min();    ///< The first load's `atualizadoDesde`.
    bool since_with_cursor = false;       ///< Assumed: `atualizadoDesde` is left out once a cursor is sent.
    std::optional<pagewalk::auth> auth{}; ///< In place of the assumed bearer token.
    error_rules errors{};                 ///< The vendor does not describe its error bodies.
    pagewalk::headers headers{};
    pagewalk::traffic traffic{};
    std::string
        item_row{}; ///< Where a row that is fetched by id stands, such as `/dados`. Assumed: the root.
};

/// Afflux's API. `fornecedores` is one resource, and the others have the same shape.
class afflux {
public:
    afflux(any_transport http, afflux_settings settings)
        : settings_(std::move(settings)),
          api_(std::move(http),
               {.base_url = settings_.base_url,
                .auth = settings_.auth.value_or(bearer(settings_.token)),
                .headers = settings_.headers,
                .scope = settings_.scope.empty() ? api({}, {.base_url = settings_.base_url}).name()
                                                 : settings_.scope,
                .name = "afflux",
                .errors = settings_.errors,
                .traffic = settings_.traffic}) {}

    /// Every row. Past the first page, the server may hold back what changed in the last two minutes.
    [[nodiscard]] http_source list(std::string_view resource) const {
        return api_.list(rows_of(resource), cursor(), oldest_first(timestamp("/atualizadoEm")));
    }

    /// The rows changed since the checkpoint. The first load sends an old `atualizadoDesde`: without it the
    /// first page is not held back, and its cursor can pass a slow commit. `reconcile` compares by `list`.
    [[nodiscard]] http_source changes(std::string_view resource) const {
        endpoint where = rows_of(resource);
        where.since = "atualizadoDesde";
        where.bounds.earliest = settings_.earliest;
        const auto feed = api_.list(std::move(where), cursor(), oldest_first(timestamp("/atualizadoEm")));
        return with_listing(pagewalk::changes(feed, durable_cursor()), list(resource));
    }

private:
    [[nodiscard]] endpoint rows_of(std::string_view resource) const {
        return {.path = std::string(resource),
                .rows = "/dados",
                .more = "/paginacao/temMais",
                .never_deletes = true,
                .item = {.row = settings_.item_row}};
    }

    [[nodiscard]] by_durable_token cursor() const {
        return by_durable_token({.next = "/paginacao/proximoCursor",
                                 .param = "cursor",
                                 .size_param = "limite",
                                 .size = settings_.page_size,
                                 .replaces = settings_.since_with_cursor ? "" : "atualizadoDesde"});
    }

    afflux_settings settings_;
    api api_;
};

} // namespace pagewalk::apis
