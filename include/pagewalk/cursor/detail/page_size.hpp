#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/proof/end.hpp>

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace pagewalk::detail {

/// Whether the server rejects this very request, as some do a page past the end.
inline bool is_refusal(const error_details& fault) {
    return !fault.transient &&
           (fault.status == 400 || fault.status == 404 || fault.status == 416 || fault.status == 422);
}

inline beyond kind_of_refusal(const error_details& fault) {
    return fault.status == 404 || fault.status == 416 ? beyond::absent : beyond::rejected;
}

/// Whether a page is so short that it may hold only what was written since the one before.
inline bool looks_like_tail(std::uint64_t rows, std::uint64_t longest, std::uint64_t asked) {
    return rows > 0 && (rows * 2 <= longest || (rows < 10 && rows * 2 <= asked));
}

/// Whether the server refuses the page size: it says so by its code, or by naming the parameter.
PAGEWALK_COLD inline bool refuses_size(const error_details& fault, std::string_view param_name,
                                       std::uint64_t asked) {
    const std::string name = lowered(param_name.substr(param_name.rfind('/') + 1));
    const bool named = (fault.status == 400 || fault.status == 422) &&
                       lowered(fault.vendor_message).find(name) != std::string::npos;
    return !name.empty() && asked > 1 && (fault.kind == error_kind::page_size || named);
}

/// The size to try after the server refused `asked`: the largest smaller number in its message, else half.
PAGEWALK_COLD inline std::uint64_t smaller_size(std::uint64_t asked, const error_details& refusal) {
    std::uint64_t best = 0;
    for (std::string_view rest = refusal.vendor_message; !rest.empty();) {
        const std::string_view word = rest.substr(0, rest.find_first_of(" \"'=()[]<>:;,."));
        rest.remove_prefix(word.size() + (word.size() < rest.size() ? 1 : 0));
        // 1 is a lower bound, and the status no bound at all.
        const auto number =
            to_integer<std::uint64_t>(word.substr(word == refusal.code ? word.size() : word.rfind('-') + 1));
        if (number && *number < asked && *number > best && *number > 1 &&
            std::cmp_not_equal(*number, refusal.status))
            best = *number;
    }
    return best > 0 ? best : asked / 2;
}

} // namespace pagewalk::detail
