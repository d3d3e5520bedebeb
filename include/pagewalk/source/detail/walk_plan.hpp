#pragma once

#include <pagewalk/core/checkpoint.hpp>
#include <pagewalk/core/options.hpp>
#include <pagewalk/cursor/cursor.hpp>
#include <pagewalk/watermark/policy.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

// A cursor and a policy with their types erased. That happens only once `changes` has checked the pairing,
// and it leaves one walk to compile, however many APIs a program reads.
namespace pagewalk::detail {

template <class Policy>
constexpr void require_fitting_policy() {
    require_fitting_hooks<Policy>();
    static_assert(
        (!requires { &Policy::saves_midway; } || requires { typename std::bool_constant<Policy::saves_midway>; }) &&
            (!requires { &Policy::misses_no_change; } ||
             requires { typename std::bool_constant<Policy::misses_no_change>; }) &&
            (!requires { &Policy::needs; } || requires { typename std::bool_constant<policy_needs{Policy::needs}.durable>; }),
        "pagewalk: a policy's `saves_midway`, `misses_no_change` and `needs` must be static constexpr: two of "
        "bool, and a policy_needs");
}

/// What cursors and policies have in common.
struct wire_hooks {
    virtual ~wire_hooks() = default;
    virtual void write(const position&, request&) const = 0;
    virtual void read(const reply&, page_facts&) const = 0;
};

struct erased_cursor : wire_hooks {
    [[nodiscard]] virtual std::unique_ptr<erased_cursor> clone() const = 0;
    virtual void start(position&) = 0;
    virtual step advance(position&, const page_info&) = 0;
    virtual std::optional<step> recover(position&, const error_details&) = 0;
    virtual void ahead(const position&, std::size_t, std::vector<position>&) = 0;
};

struct erased_policy : wire_hooks {
    [[nodiscard]] virtual std::unique_ptr<erased_policy> clone() const = 0;
    virtual void start(const std::optional<std::string>&, position&) = 0;
    virtual std::optional<std::string> advance(const page_info&, const progress&) = 0;
};

template <class Interface, class Model>
struct hooks_of : Interface {
    explicit hooks_of(Model given) : model(std::move(given)) {}

    void write(const position& at, request& into) const final {
        if constexpr (requires { model.write(at, into); })
            model.write(at, into);
    }
    void read(const reply& answer, page_facts& facts) const final {
        if constexpr (requires { model.read(answer, facts); })
            model.read(answer, facts);
    }

    mutable Model model; // A user's `write` and `read` need not be const.
};

template <class Cursor>
concept reads_ahead = requires { &shipped_cursor<Cursor>::read_ahead; };

template <class Cursor>
struct cursor_of final : hooks_of<erased_cursor, Cursor> {
    using hooks_of<erased_cursor, Cursor>::hooks_of;

    [[nodiscard]] std::unique_ptr<erased_cursor> clone() const override {
        return std::make_unique<cursor_of>(this->model);
    }
    void start(position& at) override {
        if constexpr (requires { this->model.start(at); })
            this->model.start(at);
    }
    step advance(position& at, const page_info& page) override { return this->model.advance(at, page); }
    std::optional<step> recover(position& at, const error_details& fault) override {
        if constexpr (requires { this->model.recover(at, fault); })
            return this->model.recover(at, fault);
        else
            return std::nullopt;
    }
    void ahead(const position& at, std::size_t count, std::vector<position>& out) override {
        if constexpr (reads_ahead<Cursor>)
            shipped_cursor<Cursor>::read_ahead(this->model, at, count, out);
    }
};

template <class Policy>
struct policy_of final : hooks_of<erased_policy, Policy> {
    using hooks_of<erased_policy, Policy>::hooks_of;

    [[nodiscard]] std::unique_ptr<erased_policy> clone() const override {
        return std::make_unique<policy_of>(this->model);
    }
    void start(const std::optional<std::string>& saved, position& at) override {
        this->model.start(saved, at);
    }
    std::optional<std::string> advance(const page_info& page, const progress& now) override {
        return this->model.advance(page, now);
    }
};

/// How a source is walked, apart from how its pages are fetched.
struct walk_plan {
    stream_id stream{};
    source_traits traits{};
    std::shared_ptr<const erased_cursor> cursor{};
    bool rereads = false;
    bool reads_ahead = false; ///< The cursor can name pages before it has read those before them.
    bool anchors = false;     ///< It moves `since`.
    std::shared_ptr<const erased_policy> policy{}; ///< Null for a plain listing.
    std::string policy_name{};
    bool saves_midway = false;
    bool marks_from_page = false;  ///< As `detail::marks_from_page`.
    bool misses_no_change = false; ///< The server's own token brings whatever changes during the walk.

    bool has_content = true;    ///< Rows can be told apart beyond key and version.
    bool filters_since = false; ///< The server is sent `since`...
    bool filters_until = false; ///< ...and `until`.
    duration since_slack{};     ///< How far before `since` an obedient server's rows may lie.
    bool stable_order = false;  ///< As in `endpoint`.
    bool never_deletes = false;
    trust_settings trust{};
    bool partial = false; ///< As in `endpoint`.
    time_format times{};  ///< How rows spell their versions.
    /// The text of the version in a row's JSON; empty if it has none. Null for rows that are not JSON.
    std::function<std::string(std::string_view)> version_text{};
    bool versions_may_lack = false; ///< Under `keep_missing`.
    cap_settings cap{};
    version earliest{};         ///< As in `bound_rules`.
    bool fetches_by_id = false; ///< A 404 for a key says that the list has no such row.

    [[nodiscard]] bool over_http() const { return static_cast<bool>(version_text); }
    [[nodiscard]] bool capped() const { return cap.rows > 0 || cap.span != duration::zero(); }

    template <class Cursor>
    void set_cursor(Cursor given);
    template <class Policy>
    void set_policy(Policy given);
};

template <class Cursor>
void walk_plan::set_cursor(Cursor given) {
    require_fitting_cursor<Cursor>();
    reads_ahead = detail::reads_ahead<Cursor> && !capped();
    anchors = !suits_order<Cursor, order::other>;
    rereads = detail::rereads<Cursor>;
    if constexpr (requires { &shipped_cursor<Cursor>::rereads; }) // Its settings decide.
        rereads = shipped_cursor<Cursor>::rereads(given);
    cursor = std::make_shared<const cursor_of<Cursor>>(std::move(given));
}

template <class Policy>
void walk_plan::set_policy(Policy given) {
    require_fitting_policy<Policy>();
    policy = std::make_shared<const policy_of<Policy>>(std::move(given));
    policy_name = Policy::name;
    saves_midway = requires { requires std::bool_constant<Policy::saves_midway>::value; };
    marks_from_page = detail::marks_from_page<Policy>;
    misses_no_change = needs_of<Policy>().durable ||
                       requires { requires std::bool_constant<Policy::misses_no_change>::value; };
}

/// What the reader of one walk wants.
struct walk_request {
    pagewalk::options options{};
    bool as_batches = false; ///< With checkpoints, and with removals and patches set apart.
    bool dedupe = false;
    std::optional<checkpoint> saved{};
    std::shared_ptr<const std::vector<std::string>> declared{}; ///< Fields to note while parsing.
    bool stops_early = false; ///< The reader wants only the first rows, so little is read ahead.
    bool whole_rows = false;  ///< The first read of a key is the whole row, though the list has patches.
    bool needs_end = false;   ///< It is of no use unless it catches up with the writers.
    std::optional<std::string> item{}; ///< Over HTTP, read only the row of this id.
};

} // namespace pagewalk::detail
