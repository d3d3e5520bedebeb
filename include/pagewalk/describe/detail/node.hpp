#pragma once

#include <pagewalk/core/timestamp.hpp>
#include <pagewalk/json/detail/edit.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// Reads a description's JSON strictly. Every refusal names its place, and none quotes a value that may be a
// secret.
namespace pagewalk::detail::describing {

/// How many characters must be added, dropped, changed or swapped to turn one word into the other.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> above(b.size() + 1);
    std::iota(above.begin(), above.end(), std::size_t{0});
    std::vector<std::size_t> two_above = above;
    for (std::size_t i = 1; i <= a.size(); ++i) {
        std::vector<std::size_t> line(b.size() + 1, i);
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const bool same = to_lower(a[i - 1]) == to_lower(b[j - 1]);
            line[j] = std::min({above[j] + 1, line[j - 1] + 1, above[j - 1] + (same ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                line[j] = std::min(line[j], two_above[j - 2] + 1);
        }
        two_above.swap(above);
        above.swap(line);
    }
    return above.back();
}

/// Says that `word` is none of `known`, which is not empty, and which of them is nearest.
inline std::string unknown_name(std::string_view word, const std::vector<std::string_view>& known) {
    const std::string shown = excerpt(word, 40);
    std::string_view nearest = known.front();
    std::string all;
    for (const std::string_view each : known) {
        if (edit_distance(shown, each) < edit_distance(shown, nearest))
            nearest = each;
        all += cat({all.empty() ? "" : ", ", each});
    }
    return cat({"unknown name \"", shown, "\"; the nearest is \"", nearest, "\" (known: ", all, ")"});
}

/// One value of a description, which may be absent. It points into the description's text.
class node {
public:
    node() = default;
    /// `document` is checked JSON.
    explicit node(std::string_view document) : document_(document), json_(trimmed(document)) {}

    explicit operator bool() const { return !json_.empty(); }
    [[nodiscard]] std::string_view json() const { return json_; }
    /// A member's name.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool is_text() const { return json_.starts_with('"'); }
    [[nodiscard]] bool is_object() const { return json_.starts_with('{'); }
    [[nodiscard]] bool is_array() const { return json_.starts_with('['); }

    [[noreturn]] void refuse(std::string_view cause) const {
        const auto line = std::count(document_.data(), json_.data(), '\n') + 1;
        fail_at(error_kind::bad_setting, place_, {"line ", line, " of the description: ", cause});
    }
    [[noreturn]] void expected(std::string_view what) const {
        refuse(cat({"expected ", what, ", found ", type_name(json_)}));
    }

    /// Runs `work`, and gives this place to a setting that it refuses without naming one.
    template <class Work>
    auto placed(Work work) const {
        try {
            return work();
        } catch (const error& problem) {
            if (!problem.details().path.empty())
                throw;
            refuse(problem.details().cause);
        }
    }

    [[nodiscard]] std::string text() const {
        if (!is_text())
            expected("a string");
        return decoded_name(json_);
    }

    /// The index of this string among `words`.
    [[nodiscard]] std::size_t one_of(const std::vector<std::string_view>& words) const {
        const auto found = std::find(words.begin(), words.end(), text());
        if (found == words.end())
            refuse(unknown_name(text(), words));
        return static_cast<std::size_t>(found - words.begin());
    }

    /// An object's members, without `$comment` and those that are null.
    [[nodiscard]] std::vector<node> members() const {
        if (!is_object())
            expected("an object");
        std::vector<node> all;
        std::set<std::string> names;
        for (json_children child(json_); child.next();) {
            node member = inner(decoded_name(child.name), child.value);
            if (member.name_ == "$comment" || child.value == "null")
                continue;
            if (!names.insert(member.name_).second)
                member.refuse("this name is given twice");
            all.push_back(std::move(member));
        }
        return all;
    }

    /// The member of this name, which may be absent.
    [[nodiscard]] node child(std::string_view name) const {
        const std::string_view value = find_child(json_, name);
        return value.empty() || value == "null" ? node() : inner(std::string(name), value);
    }

    /// An array's elements. Any other value stands for an array of itself.
    [[nodiscard]] std::vector<node> elements() const {
        if (!is_array())
            return {*this};
        std::vector<node> all;
        for (json_children child(json_); child.next();)
            all.push_back(inner(cat({all.size()}), child.value));
        return all;
    }

private:
    [[nodiscard]] node inner(std::string name, std::string_view value) const {
        node made = *this;
        made.json_ = value;
        made.place_ += '/';
        append_pointer_name(made.place_, excerpt(name));
        made.name_ = std::move(name);
        return made;
    }

    std::string_view document_;
    std::string_view json_;
    std::string name_;
    std::string place_;
};

/// Specialised for each type of setting, before its first use.
template <class T>
void read_setting(const node& from, T& into) = delete;

template <>
inline void read_setting(const node& from, node& into) {
    into = from;
}

template <>
inline void read_setting(const node& from, std::string& into) {
    into = from.text();
}

template <>
inline void read_setting(const node& from, bool& into) {
    if (from.json() != "true" && from.json() != "false")
        from.expected("true or false");
    into = from.json() == "true";
}

template <std::integral Integer>
    requires(!std::same_as<Integer, bool>)
void read_setting(const node& from, Integer& into) {
    const auto number = to_integer<Integer>(from.json());
    if (!number)
        from.expected(cat({"a whole number from ", std::numeric_limits<Integer>::min(), " to ",
                           std::numeric_limits<Integer>::max()}));
    into = *number;
}

template <class T>
void read_setting(const node& from, std::optional<T>& into) {
    describing::read_setting(from, into.emplace());
}

template <class T>
void read_setting(const node& from, std::vector<T>& into) {
    into.clear();
    for (const node& each : from.elements())
        describing::read_setting(each, into.emplace_back());
}

/// A name that an object may hold, and the variable that takes its value.
class setting {
public:
    template <class T>
    setting(std::string_view name, T& into)
        : name_(name), into_(&into), read_([](const node& from, void* target) {
              describing::read_setting(from, *static_cast<T*>(target));
          }) {}

    [[nodiscard]] std::string_view name() const { return name_; }
    void read(const node& from) const {
        from.placed([&] { read_(from, into_); });
    }

private:
    std::string_view name_;
    void* into_;
    void (*read_)(const node&, void*);
};

inline void read_object(const node& from, std::initializer_list<setting> known) {
    std::vector<std::string_view> names;
    for (const setting& each : known)
        names.push_back(each.name());
    for (const node& member : from.members()) {
        const auto found = std::find(names.begin(), names.end(), member.name());
        if (found == names.end())
            member.refuse(names.empty() ? "this takes no settings" : unknown_name(member.name(), names));
        known.begin()[found - names.begin()].read(member);
    }
}

/// The only member of an object that chooses one of `kinds`.
inline node chosen(const node& from, const std::vector<std::string_view>& kinds) {
    const std::vector<node> members = from.members();
    for (const node& each : members) {
        if (std::find(kinds.begin(), kinds.end(), each.name()) == kinds.end())
            each.refuse(unknown_name(each.name(), kinds));
    }
    if (members.size() != 1)
        from.refuse(cat({"expected exactly one member, such as \"", kinds.front(), "\""}));
    return members.front();
}

} // namespace pagewalk::detail::describing
