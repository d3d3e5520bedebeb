#pragma once

// Over HTTP a cursor's type is erased, once `api::list` has checked it. That leaves one walk to compile,
// however many APIs a program reads.

#include <pagewalk/core/detail/type_tag.hpp>
#include <pagewalk/source/detail/walk_plan.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace pagewalk::detail {

struct erased_cursor {
    virtual ~erased_cursor() = default;
    [[nodiscard]] virtual std::unique_ptr<erased_cursor> clone() const = 0;
    virtual void start(position&) = 0;
    virtual step advance(position&, const page_info&) = 0;
    virtual std::optional<step> recover(position&, const error_details&) = 0;
    virtual bool plan_after(position&, lead) = 0;
    virtual fate consider(position&, const position&) = 0;
    virtual void write(const position&, request&) = 0;
    virtual void read(const reply&, page_facts&) = 0;
    /// As `target_in`, of the cursor that writes the requests.
    [[nodiscard]] virtual const void* target(const char* tag) const = 0;
};

template <class Cursor>
struct cursor_of final : erased_cursor {
    explicit cursor_of(Cursor given) : model(std::move(given)) {}

    [[nodiscard]] std::unique_ptr<erased_cursor> clone() const override {
        return std::make_unique<cursor_of>(model);
    }
    void start(position& at) override { detail::start_cursor(model, at); }
    step advance(position& at, const page_info& page) override { return model.advance(at, page); }
    std::optional<step> recover(position& at, const error_details& fault) override {
        return detail::recover_cursor(model, at, fault);
    }
    bool plan_after(position& last, lead ahead) override {
        if constexpr (reads_ahead<Cursor>)
            return shipped_cursor<Cursor>::plan_after(model, last, ahead);
        return false;
    }
    fate consider(position& at, const position& planned) override {
        if constexpr (reads_ahead<Cursor>)
            return shipped_cursor<Cursor>::consider(model, at, planned);
        return fate::drop;
    }
    void write(const position& at, request& into) override { model.write(at, into); }
    void read(const reply& answer, page_facts& facts) override {
        if constexpr (requires { model.read(answer, facts); })
            model.read(answer, facts);
    }
    [[nodiscard]] const void* target(const char* tag) const override {
        if constexpr (requires { shipped_cursor<Cursor>::inner(model); })
            return detail::target_in(shipped_cursor<Cursor>::inner(model), tag);
        else
            return detail::target_in(model, tag);
    }

    Cursor model;
};

template <class Cursor>
void walk_plan::set_cursor(Cursor given) {
    describe_cursor(given);
    cursor = std::make_shared<const cursor_of<Cursor>>(std::move(given));
}

/// One more model of a cursor.
struct any_cursor {
    std::unique_ptr<erased_cursor> model;

    void start(position& at) const { model->start(at); }
    step advance(position& at, const page_info& page) const { return model->advance(at, page); }
    std::optional<step> recover(position& at, const error_details& fault) const {
        return model->recover(at, fault);
    }
};

template <>
struct shipped_cursor<any_cursor> {
    static bool plan_after(any_cursor& it, position& last, lead ahead) {
        return it.model->plan_after(last, ahead);
    }
    static fate consider(any_cursor& it, position& at, const position& planned) {
        return it.model->consider(at, planned);
    }
};

} // namespace pagewalk::detail
