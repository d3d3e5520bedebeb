#pragma once

#include <pagewalk/core/checkpoint.hpp>
#include <pagewalk/testing/server.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace simulation {

using pagewalk::instant;
using pagewalk::testing::record;

struct broken_promise : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Holds what a reader was handed against the server's table, and throws where the promise is broken.
class model {
public:
    explicit model(pagewalk::testing::server& world) : world_(&world) {}

    /// `held_back` is how old a row must be before the server lists it.
    void begin_walk(pagewalk::duration held_back = {}) {
        due_.clear();
        began_at_ = mark_;
        for (const std::uint64_t id : table().by_change()) {
            if (table().at(id).updated + held_back <= world_->clock().now())
                due_.push_back(table().at(id));
        }
    }

    void hand(std::string_view key, std::uint64_t revision) {
        mirror_[record::id_of(key).value()] = revision;
    }

    /// A plain listing owes every row again.
    void forget() { mirror_.clear(); }

    /// Every row that was dated before the walk and unchanged throughout it has been handed over.
    void check_walk() const {
        for (const record& then : due_) {
            const record* now = table().find(then.id);
            if (now != nullptr && now->revision == then.revision)
                require_held(then, "the walk left out");
        }
    }

    /// Throws if the checkpoint has moved back behind where its walk began. Names a row before it that was
    /// not handed over, if any.
    std::optional<std::string> fault_of(const pagewalk::checkpoint& given) {
        const place mark = place_of(given);
        if (began_at_ && mark < *began_at_)
            throw broken_promise("the checkpoint moved back to " + given.mark());
        mark_ = mark;
        for (const std::uint64_t id : table().by_change()) {
            const record& row = table().at(id);
            if (place(row.updated, pagewalk::testing::table::tiebreak(id)) < mark && !holds(row))
                return "the checkpoint " + given.mark() + " passes " + name_of(row);
        }
        return std::nullopt;
    }

    /// The reader has gone back to this checkpoint, having lost the later ones in a crash.
    void resume_from(const std::optional<pagewalk::checkpoint>& saved) {
        began_at_ = mark_ = saved ? std::optional(place_of(*saved)) : std::nullopt;
    }

    void check_equal() const {
        for (const std::uint64_t id : table().by_change())
            require_held(table().at(id), "the settled mirror lacks");
    }

private:
    using place = std::pair<instant, std::uint64_t>;

    /// The first place in the order of change that a run from this checkpoint reads.
    static place place_of(const pagewalk::checkpoint& given) {
        using namespace pagewalk::detail;
        std::string_view rest = given.mark();
        if (rest.empty())
            return {instant::min(), 0};
        if (given.policy() == "durable_cursor") {
            const instant at = pagewalk::parse_instant(take_until(rest, '+'));
            return {at, to_integer<std::uint64_t>(take_until(rest, '/')).value() + 1};
        }
        const pagewalk::version since = read_version(take_until(rest, ';'));
        if (since.kind() == pagewalk::version_kind::integer)
            return {instant() + std::chrono::milliseconds(since.number()), 0};
        return {since.time(), 0};
    }

    static std::string name_of(const record& row) {
        return pagewalk::detail::cat(
            {"row ", row.id, ", revision ", row.revision, " of ", row.updated.to_string()});
    }

    [[nodiscard]] bool holds(const record& row) const {
        const auto held = mirror_.find(row.id);
        return held != mirror_.end() && held->second == row.revision;
    }

    void require_held(const record& row, const std::string& fault) const {
        if (!holds(row))
            throw broken_promise(fault + ' ' + name_of(row));
    }

    [[nodiscard]] const pagewalk::testing::table& table() const { return world_->table(); }

    pagewalk::testing::server* world_;
    std::vector<record> due_;
    std::map<std::uint64_t, std::uint64_t> mirror_; // Revisions by id.
    std::optional<place> mark_;
    std::optional<place> began_at_;
};

} // namespace simulation
