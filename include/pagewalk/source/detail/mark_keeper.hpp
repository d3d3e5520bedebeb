#pragma once

// Shows a walk's pages to its watermark policy, and makes the checkpoints that the proof allows. Only
// `changes` brings it in, so a plain listing compiles none of it.

#include <pagewalk/core/detail/type_tag.hpp>
#include <pagewalk/proof/leave.hpp>
#include <pagewalk/source/detail/walk_plan.hpp>
#include <pagewalk/watermark/policy.hpp>

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace pagewalk::detail {

struct erased_policy {
    virtual ~erased_policy() = default;
    [[nodiscard]] virtual std::unique_ptr<erased_policy> clone() const = 0;
    virtual void start(const std::optional<std::string>&, position&) = 0;
    virtual std::optional<std::string> advance(const page_info&, const progress&) = 0;
    virtual void write(const position&, request&) = 0;
    virtual void read(const reply&, page_facts&) = 0;
    [[nodiscard]] virtual const void* target(const char* tag) const = 0;
};

template <class Policy, bool OverHttp>
struct policy_of final : erased_policy {
    explicit policy_of(Policy given) : model(std::move(given)) {}

    [[nodiscard]] std::unique_ptr<erased_policy> clone() const override {
        return std::make_unique<policy_of>(model);
    }
    void start(const std::optional<std::string>& saved, position& at) override { model.start(saved, at); }
    std::optional<std::string> advance(const page_info& page, const progress& now) override {
        return model.advance(page, now);
    }
    void write(const position& at, request& into) override {
        if constexpr (OverHttp && requires { model.write(at, into); })
            model.write(at, into);
    }
    void read(const reply& answer, page_facts& facts) override {
        if constexpr (OverHttp && requires { model.read(answer, facts); })
            model.read(answer, facts);
    }
    [[nodiscard]] const void* target(const char* tag) const override { return detail::target_in(model, tag); }

    Policy model;
};

struct mark_keeper {
    virtual ~mark_keeper() = default;

    /// Where a walk begins, or begins again. With `from_nothing`, the saved mark is given up.
    virtual position start(bool from_nothing) = 0;
    /// A mark counts only if `now` is `gap_free`. A reply that was discarded stands for the last row once
    /// more.
    virtual void show(page_info page, bool discarded, const progress& now) = 0;
    /// The checkpoint, if it is to move or there is `news` for it. Until `filter_holds`, no mark is relied
    /// on.
    virtual std::optional<checkpoint> save(const walk_proof& shown, bool filter_holds, bool news) = 0;
    /// Where a run would start from the `offered` mark.
    [[nodiscard]] virtual version offered_since() const = 0;

    std::unique_ptr<erased_policy> policy;
    standing began;
    std::string offered; ///< The policy's latest mark.
};

PAGEWALK_DECL std::unique_ptr<mark_keeper> open_keeper(const walk_plan& plan, const walk_request& wanted);

template <class Policy>
constexpr void require_fitting_policy() {
    require_fitting_hooks<Policy>();
    using saved_mark = const std::optional<std::string>&;
    static_assert(
        !requires(Policy& it, saved_mark saved) { it.start(saved, {}); } ||
            requires(Policy& it, saved_mark saved, no_copy<position> at) { it.start(saved, at); },
        "pagewalk: this policy's `start` would move a copy of the position. Take it by reference");
    static_assert(
        (!requires { &Policy::saves_midway; } || requires { typename std::bool_constant<Policy::saves_midway>; }) &&
            (!requires { &Policy::misses_no_change; } ||
             requires { typename std::bool_constant<Policy::misses_no_change>; }) &&
            (!requires { &Policy::needs; } || requires { typename std::bool_constant<policy_needs{Policy::needs}.durable>; }),
        "pagewalk: a policy's `saves_midway`, `misses_no_change` and `needs` must be static constexpr: two of "
        "bool, and a policy_needs");
}

template <class Policy, bool OverHttp>
void walk_plan::set_policy(Policy given) {
    require_fitting_policy<Policy>();
    policy = std::make_shared<const policy_of<Policy, OverHttp>>(std::move(given));
    open_keeper = &detail::open_keeper;
    policy_name = Policy::name;
    saves_midway = requires { requires std::bool_constant<Policy::saves_midway>::value; };
    marks_from_page = detail::marks_from_page<Policy>;
    misses_no_change = needs_of<Policy>().durable ||
                       requires { requires std::bool_constant<Policy::misses_no_change>::value; };
    if (backdated && !misses_no_change)
        detail::fail(
            error_kind::bad_setting,
            {"a date before `today` may hide rows that the watermark would pass; filter by `since` and `until`, or leave the policy out"});
}

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/source/detail/mark_keeper.ipp>
#endif
