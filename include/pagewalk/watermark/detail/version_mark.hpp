#pragma once

#include <pagewalk/core/version.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace pagewalk::detail {

/// A mark made of versions: `<since>[;from=<version>][;head=<version>]`.
struct version_mark {
    version since; ///< Where the next run starts.
    version from;  ///< The start bound that the runs so far had.
    version head;  ///< The newest version seen, for integers.

    /// Reads a saved mark. It is dropped if the start bound has since been moved back, because the rows
    /// between the two bounds were never read.
    PAGEWALK_NOINLINE static version_mark resume(const std::optional<std::string>& saved, version_kind kind,
                                                 const version& from) {
        if (!saved)
            return {from, from, {}};
        version_mark mark;
        std::string_view rest = *saved;
        mark.since = read_version(take_until(rest, ';'));
        while (!rest.empty()) {
            std::string_view part = take_until(rest, ';');
            version& target = take_until(part, '=') == "from" ? mark.from : mark.head;
            target = read_version(part);
        }
        if (mark.since.kind() != kind)
            fail(error_kind::bad_checkpoint, {"the checkpoint's mark, \"", excerpt(*saved),
                                              "\", is not a version of this stream's kind"});
        if (from < mark.from)
            return {from, from, {}};
        // A later bound leaves a hole only if it jumps past the mark.
        return from > mark.since ? version_mark{from, from, mark.head} : mark;
    }

    [[nodiscard]] PAGEWALK_NOINLINE std::string to_string() const {
        return cat({since.to_string(), from ? ";from=" : "", from.to_string(), head ? ";head=" : "",
                    head.to_string()});
    }
};

} // namespace pagewalk::detail
