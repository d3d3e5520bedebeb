#pragma once

#include <pagewalk/core/print.hpp>
#include <pagewalk/http/request.hpp>
#include <pagewalk/http/url.hpp>
#include <pagewalk/json/detail/edit.hpp>
#include <pagewalk/testing/table.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pagewalk::testing {

/// Whose published contract a simulated server follows.
enum class vendor : std::uint8_t { locco, earhiva, afflux };

using pagewalk::operator<<;
using pagewalk::to_string;

/// The decoded value of a query parameter.
inline std::optional<std::string> query_value(const request& question, std::string_view name) {
    for (std::string_view rest = detail::url_parts(question.url).query.value_or(""); !rest.empty();) {
        std::string_view pair = detail::take_until(rest, '&');
        if (detail::percent_decoded(detail::take_until(pair, '=')) == name) {
            std::string value(pair);
            std::replace(value.begin(), value.end(), '+', ' ');
            return detail::percent_decoded(value);
        }
    }
    return std::nullopt;
}

} // namespace pagewalk::testing

namespace pagewalk::detail {

template <>
inline constexpr std::string_view enumerators<testing::vendor> = "locco earhiva afflux";

inline response error_reply(int status, std::string_view code, std::string_view message) {
    return {.status = status,
            .body = cat({R"({"code":)", json_string(code), R"(,"message":)", json_string(message), "}"})};
}

inline std::string record_json(testing::vendor dialect, const testing::record& row) {
    const std::string key = row.key();
    return cat({dialect == testing::vendor::earhiva ? R"({"docUid":")" : R"({"id":")", key, R"(","rev":)",
                row.revision, R"(,"name":"Đurđa \")", std::string_view(key).substr(0, 4),
                R"(\"","createdAt":")", row.created.to_string(),
                dialect == testing::vendor::afflux ? R"(","atualizadoEm":")" : R"(","updatedAt":")",
                row.updated.to_string(), "\"}"});
}

/// Answers one list request in a vendor's way. A bad parameter throws.
class simulated_list {
public:
    simulated_list(const testing::table& rows, const request& question, instant now, std::uint64_t most)
        : rows_(&rows), question_(&question), now_(now), most_(most) {}

    [[nodiscard]] response locco() const {
        const std::uint64_t size = std::clamp<std::uint64_t>(number("pageSize", 25), 1, most_);
        const std::uint64_t page = std::max<std::uint64_t>(number("page", 1), 1);
        const auto since = time("modifiedSince");
        const ids all =
            since ? between(rows_->by_change(), &testing::record::updated, since, {}) : rows_->by_creation();
        return {.body = cat({R"({"items":)", items(testing::vendor::locco, all, (page - 1) * size, size),
                             R"(,"page":)", page, R"(,"pageSize":)", size, R"(,"total":)", all.size(),
                             R"(,"totalPages":)", (all.size() + size - 1) / size, "}"})};
    }

    template <class Taken>
    [[nodiscard]] response earhiva(bool sorts_by_creation, Taken taken) const {
        const std::uint64_t size = number("pageSize", 100);
        if (size > most_)
            return error_reply(400, "EARH-3005", cat({"Дозволени се до ", most_, " записи."}));
        const bool by_change = testing::query_value(*question_, "by") == "updated";
        const auto measured = by_change ? &testing::record::updated : &testing::record::created;
        ids all = between(by_change ? rows_->by_change() : rows_->by_creation(), measured, time("dateFrom"),
                          time("dateTo"));
        std::vector<std::uint64_t> picked;
        const bool queue = testing::query_value(*question_, "onlyNotImported") == "true";
        if (queue || (by_change && sorts_by_creation)) {
            for (const std::uint64_t id : rows_->by_creation()) {
                const instant at = rows_->at(id).*measured;
                if (!all.empty() && at >= rows_->at(all.front()).*measured &&
                    at <= rows_->at(all.back()).*measured && !(queue && taken(id)))
                    picked.push_back(id);
            }
            all = picked;
        }
        const std::string next =
            by_change ? json_string((now_ - std::chrono::minutes(5)).to_string()) : "null";
        return {.body = cat({R"({"totalCount":)", all.size(), R"(,"items":)",
                             items(testing::vendor::earhiva, all, (number("page", 1) - 1) * size, size),
                             R"(,"nextFrom":)", next, "}"})};
    }

    [[nodiscard]] response afflux() const {
        const std::uint64_t size = number("limite", 50);
        if (size < 1 || size > most_)
            return error_reply(400, "PARAMETRO", cat({"limite deve estar entre 1 e ", most_}));
        const auto cursor = testing::query_value(*question_, "cursor");
        const auto since = time("atualizadoDesde");
        const instant held_back =
            cursor || since ? now_ - std::chrono::minutes(2) - duration(1) : instant::max();
        ids all =
            between(rows_->by_change(), &testing::record::updated, cursor ? std::nullopt : since, held_back);
        if (cursor) {
            std::string_view rest = *cursor;
            const instant at = parse_instant(take_until(rest, '+'));
            const std::pair after(at, to_integer<std::uint64_t>(take_until(rest, '/')).value_or(0));
            all = {std::ranges::upper_bound(all, after, {}, [this](std::uint64_t id) { return place(id); }),
                   all.end()};
        }
        std::string next = cursor ? json_string(*cursor) : "null";
        if (!all.empty()) {
            const auto [at, tiebreak] = place(all[std::min<std::size_t>(size, all.size()) - 1]);
            next = json_string(
                cat({at.to_string(), "+", tiebreak, "/="})); // With characters that a URL must escape.
        }
        return {.body = cat({R"({"dados":)", items(testing::vendor::afflux, all, 0, size),
                             R"(,"paginacao":{"proximoCursor":)", next, R"(,"temMais":)",
                             all.size() > size ? "true" : "false", "}}"})};
    }

private:
    using ids = std::span<const std::uint64_t>;

    [[nodiscard]] std::pair<instant, std::uint64_t> place(std::uint64_t id) const {
        return {rows_->at(id).updated, testing::table::tiebreak(id)};
    }

    [[nodiscard]] std::uint64_t number(std::string_view name, std::uint64_t usual) const {
        const auto value =
            to_integer<std::uint64_t>(testing::query_value(*question_, name).value_or(cat({usual})));
        if (!value)
            fail(error_kind::bad_setting, {name, " is not a number"});
        return *value;
    }

    [[nodiscard]] std::optional<instant> time(std::string_view name) const {
        const auto text = testing::query_value(*question_, name);
        return text ? std::optional(parse_instant(*text)) : std::nullopt;
    }

    [[nodiscard]] ids between(ids sorted, instant testing::record::* by, std::optional<instant> from,
                              std::optional<instant> to) const {
        const auto time_of = [this, by](std::uint64_t id) { return rows_->at(id).*by; };
        sorted = {std::ranges::lower_bound(sorted, from.value_or(instant::min()), {}, time_of), sorted.end()};
        return {sorted.begin(), std::ranges::upper_bound(sorted, to.value_or(instant::max()), {}, time_of)};
    }

    [[nodiscard]] std::string items(testing::vendor dialect, ids all, std::uint64_t offset,
                                    std::uint64_t size) const {
        std::string out = "[";
        for (std::uint64_t i = offset; i < all.size() && i - offset < size; ++i) {
            out += i > offset ? "," : "";
            out += record_json(dialect,
                               rows_->at(all[dialect == testing::vendor::earhiva ? all.size() - 1 - i : i]));
        }
        return out + "]";
    }

    const testing::table* rows_;
    const request* question_;
    instant now_;
    std::uint64_t most_;
};

} // namespace pagewalk::detail
