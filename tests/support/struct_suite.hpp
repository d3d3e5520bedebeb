#pragma once

#include "replies.hpp"

#include <cmath>
#include <string>
#include <vector>

namespace check {

struct invoice {
    int key = 0;
    std::string note;
    double total = 0;
    pagewalk::instant version;

    friend bool operator==(const invoice&, const invoice&) = default;
};

} // namespace check

template <>
struct pagewalk::json_traits<check::invoice> {
    static mapping<check::invoice> members() {
        using check::invoice;
        return {member("/id", &invoice::key), member("/note", &invoice::note),
                member("/sums/total", &invoice::total), member("/changed", &invoice::version)};
    }
};

namespace check {

/// What every database store does with a source of structs.
template <class Store>
void keeps_structs(Store& store) {
    std::vector<invoice> all;
    for (int i = 1; i <= 5; ++i)
        all.push_back({i, "Đ \"quoted\"\n", i / 3.0, pagewalk::instant() + std::chrono::microseconds(i)});
    const auto slice = [&all](const pagewalk::position& at) {
        const auto from = [&all](std::size_t place) {
            return all.begin() + static_cast<std::ptrdiff_t>(std::min(place, all.size()));
        };
        return std::vector(from(at.offset), from(at.offset + at.size));
    };
    const auto list =
        pagewalk::source(slice, pagewalk::by_offset({.size = 3}),
                         {.stream = {.api = "erp", .resource = "invoices"}, .stable_order = true});

    CHECK(pagewalk::sync(list, store).written == 5);
    CHECK(pagewalk::sync(list, store).written == 0);
    CHECK(store.template find<invoice>(list.stream(), "2") == all[1]);
    CHECK(!store.template find<invoice>(list.stream(), "9"));

    all.erase(all.begin());
    all.back().note = "edited";
    const pagewalk::reconcile_report audit = pagewalk::reconcile(list, store, {}, on_virtual_time());
    CHECK(audit.differing == 1);
    CHECK(audit.walk.removed == 1);
    std::vector<invoice> stored;
    for (const auto& [key, each] : store.template snapshot<invoice>(list.stream()))
        stored.push_back(each);
    CHECK(stored == all);

    pagewalk::tree<invoice> lists;
    lists.add("invoices", list);
    lists.add_under("invoices", "copies", [](const pagewalk::lineage<invoice>& above) {
        const invoice& parent = above.parent();
        return pagewalk::source(
            [parent](const pagewalk::position& /*any*/) { return std::vector{parent}; },
            pagewalk::single_page(),
            {.stream = {.api = "erp", .resource = "copy of " + std::to_string(parent.key)}});
    });
    CHECK(pagewalk::sync(lists, store).walk.written == all.size());

    all.back().total = std::nan("");
    is_error(failure([&] { return pagewalk::sync(list, store); }), error_kind::bad_row,
             R"(row "5": a struct cannot be stored: JSON has no number for nan at /sums/total)");
}

} // namespace check
