#pragma once

// What a mapping holds: for each member of a struct, its pointer and how it is read and written.

#include <pagewalk/json/detail/write_value.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace pagewalk::detail {

template <class Struct>
struct member_codec {
    virtual ~member_codec() = default;
    virtual void read(const located_value& value, Struct& out) const = 0;
    [[nodiscard]] virtual std::string write(const Struct& from, const value_place& place) const = 0;
    /// Tells which member it is.
    [[nodiscard]] virtual const void* address(const Struct& in) const = 0;
};

/// `Select` gives the member of a struct, const or not.
template <class Struct, class Select, class Codec>
struct member_codec_of final : member_codec<Struct> {
    member_codec_of(Select which, Codec how) : select(which), codec(std::move(how)) {}

    void read(const located_value& value, Struct& out) const override {
        if constexpr (std::same_as<Codec, by_type> && borrows<std::remove_cvref_t<decltype(select(out))>>) {
            if (!value.origin.lends)
                fail_at(error_kind::bad_setting, value.place.to_string(),
                        {"a borrowed_member would outlive this row; make it a std::string"});
        }
        detail::read_value(value, select(out), codec);
    }
    [[nodiscard]] std::string write(const Struct& from, const value_place& place) const override {
        return detail::write_value(select(from), place, codec);
    }
    [[nodiscard]] const void* address(const Struct& in) const override { return std::addressof(select(in)); }

    Select select;
    Codec codec;
};

template <class Struct>
struct member_state {
    std::string pointer;
    std::shared_ptr<const member_codec<Struct>> codec;
};

template <class Struct, class Select, class Codec>
member_state<Struct> make_member(std::string_view pointer, Select select, Codec codec) {
    require_pointer(pointer);
    // Unlike `make_shared`, this compiles one control block for all members of a struct.
    const member_codec<Struct>* made = new member_codec_of<Struct, Select, Codec>(select, std::move(codec));
    return {std::string(pointer), std::shared_ptr<const member_codec<Struct>>(made)};
}

template <class Struct, class Value>
struct by_pointer {
    Value Struct::* into;

    Value& operator()(Struct& in) const { return in.*into; }
    const Value& operator()(const Struct& in) const { return in.*into; }
};

/// The codec of a member with a converter.
template <class Convert>
struct by_converter {
    template <class T>
    static constexpr bool takes = std::is_invocable_r_v<T, const Convert&, converted_from<Convert>>;

    template <class T>
    void read(const located_value& value, T& out) const {
        detail::read_converted(value, out, convert);
    }
    template <class T>
    static std::string write(const T& /*value*/, const value_place& place) {
        refuse_to_write(error_kind::bad_setting, place,
                        "a converter cannot be reversed; give the type `read` and `write` in json_traits");
    }

    Convert convert;
};

struct by_time_format {
    template <class T>
    static constexpr bool takes = json_time<T>;

    void read(const located_value& value, instant& out) const { out = value.time(format); }
    template <class Duration>
    void read(const located_value& value, std::chrono::sys_time<Duration>& out) const {
        value.narrow(value.time(format), out);
    }
    template <class Time>
    [[nodiscard]] std::string write(const Time& time, const value_place& place) const {
        return detail::time_json(detail::instant_to_write(time, place), format, place);
    }

    time_format format;
};

/// It is also the codec of a member that is a `Struct`.
template <class Struct>
struct mapping_state {
    template <class T>
    static constexpr bool takes = std::same_as<T, Struct>;

    explicit mapping_state(std::vector<member_state<Struct>> all) : members(std::move(all)) {
        std::vector<std::string> listed;
        listed.reserve(members.size());
        for (const member_state<Struct>& each : members)
            listed.push_back(each.pointer);
        writing_order = detail::outermost_first(listed);
        pointers = std::make_shared<const std::vector<std::string>>(std::move(listed));
    }

    [[nodiscard]] Struct read_row(const value_origin& origin) const {
        // The `as` adaptor has the parser note the values in its one pass.
        const std::string_view* noted = origin.page.declared == pointers
                                            ? origin.page.noted.data() + (origin.index * members.size())
                                            : nullptr;
        Struct out{};
        for (const member_state<Struct>& each : members) {
            const std::string_view text =
                noted != nullptr ? *noted++
                                 : detail::find_value(origin.page.texts[origin.index], each.pointer);
            each.codec->read({text, origin, {.pointer = each.pointer}}, out);
        }
        return out;
    }

    /// Fills `out` from an object inside a row.
    void read(const located_value& object, Struct& out) const {
        if (!object.text.starts_with('{'))
            object.expected("an object");
        for (const member_state<Struct>& each : members) {
            each.codec->read(
                {detail::find_value(object.text, each.pointer), object.origin, object.place.at(each.pointer)},
                out);
        }
    }

    [[nodiscard]] std::string write(const Struct& from, const value_place& place) const {
        std::string object = "{}";
        for (const std::size_t index : writing_order) {
            const member_state<Struct>& each = members[index];
            const value_place own = place.at(each.pointer);
            detail::add_json(object, own, each.codec->write(from, own));
        }
        return object;
    }

    [[nodiscard]] std::size_t count_found(std::string_view object) const {
        std::size_t count = 0;
        for (const std::string& pointer : *pointers)
            count += find_value(object, pointer).empty() ? 0U : 1U;
        return count;
    }

    std::vector<member_state<Struct>> members;
    std::vector<std::size_t> writing_order;
    std::shared_ptr<const std::vector<std::string>> pointers;
};

} // namespace pagewalk::detail
