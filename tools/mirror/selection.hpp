#pragma once

#include "arguments.hpp"

#include <pagewalk/describe/description.hpp>

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace mirror {

/// One stream to keep.
struct target {
    std::string label; ///< Begins its messages. Empty if it is the only stream.
    pagewalk::http_source source;
    std::optional<pagewalk::http_source> parent{};
    std::string parent_key{};
};

/// The bodies that the store holds of a stream, by key.
using stored_rows =
    std::function<std::map<std::string, std::string, std::less<>>(const pagewalk::stream_id&)>;

/// What the command line asks to keep: a preset's resource, or a description's lists. A child list has one
/// stream for each row that the store holds of its parent.
class selection {
public:
    /// Opens nothing, but a quota that is shared through PostgreSQL.
    selection(const arguments& given, const pagewalk::cancellation& stop);

    /// A parent comes before its children, and is kept even if only they were asked for.
    [[nodiscard]] const std::vector<std::string>& lists() const { return lists_; }
    [[nodiscard]] const std::optional<pagewalk::description>& described() const { return described_; }

    /// A parent that lacks a value which its child needs has no stream, and `refused` is told why.
    [[nodiscard]] std::vector<target>
    targets(const std::string& list, const stored_rows& stored,
            const std::function<void(const std::string&)>& refused = {}) const;

    /// Those of them that lie under one stream of the parent.
    [[nodiscard]] std::vector<target> children(const target& above, const std::string& list,
                                               const stored_rows& stored,
                                               const std::function<void(const std::string&)>& refused) const;

    /// The streams of every child list of the description, whether it was asked for or not.
    [[nodiscard]] std::set<pagewalk::stream_id> child_streams(const stored_rows& stored) const;

    /// Empty if it has none.
    [[nodiscard]] std::string parent(const std::string& list) const;
    [[nodiscard]] bool has_children(const std::string& list) const;
    /// Whether one of them is among `lists()`.
    [[nodiscard]] bool children_chosen(const std::string& list) const;

private:
    void add_with_parents(const std::string& list);

    std::optional<pagewalk::description> described_;
    std::optional<pagewalk::http_source> preset_;
    std::vector<std::string> lists_;
};

} // namespace mirror
