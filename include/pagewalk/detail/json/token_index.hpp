#pragma once

#include <pagewalk/core/error.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include <simdjson.h>

// The only header that includes simdjson.
namespace pagewalk::detail {

/// Points into the offsets of a document's tokens: brackets, colons, commas and the first byte of each value.
/// After the last token comes the offset of the text's end.
using token = const std::uint32_t*;

/// Zero bytes that must follow a text that is indexed.
inline constexpr std::size_t json_padding = simdjson::SIMDJSON_PADDING < 64 ? 64 : simdjson::SIMDJSON_PADDING;

/// simdjson's On-Demand parser, behind an interface because its size and type follow `-O` and `-march`.
class token_index {
public:
    token_index() = default;
    token_index(const token_index&) = delete;
    token_index& operator=(const token_index&) = delete;
    virtual ~token_index() = default;

    /// Checks the encoding, and that strings are closed and hold no control character. The tokens are
    /// valid until the next call.
    virtual simdjson::error_code find_tokens(std::string_view text, token& first) = 0;
};

#if defined(SIMDJSON_DEVELOPMENT_CHECKS) && SIMDJSON_DEVELOPMENT_CHECKS
inline namespace checked_build {
#else
inline namespace unchecked_build {
#endif

/// Each set of flags gives this class another name, and `flatten` keeps an optimised one from calling a
/// copy of simdjson's inline functions that was compiled for another layout.
template <class Parser>
class on_demand_index final : public token_index {
public:
    PAGEWALK_FLATTEN on_demand_index() = default;
    on_demand_index(const on_demand_index&) = delete;
    on_demand_index& operator=(const on_demand_index&) = delete;
    PAGEWALK_FLATTEN ~on_demand_index() override = default;

    PAGEWALK_FLATTEN simdjson::error_code find_tokens(std::string_view text, token& first) override {
        // With room to spare, so that a slightly longer page allocates nothing.
        if (parser_.capacity() < text.size()) {
            const std::size_t wanted = text.size() + (text.size() / 4);
            if (const auto problem = parser_.allocate(wanted < parser_.max_capacity() ? wanted : text.size()))
                return problem;
        }
        simdjson::ondemand::json_iterator tokens;
        const simdjson::padded_string_view padded(text.data(), text.size(), text.size() + json_padding);
        const auto problem = parser_.iterate_raw(padded).get(tokens);
        if (problem == simdjson::SUCCESS)
            first = tokens.position();
        return problem;
    }

private:
    Parser parser_;
};

} // namespace (un)checked_build

/// The linker keeps one file's copy of this function, and any copy serves all files.
PAGEWALK_NOINLINE inline std::unique_ptr<token_index> make_token_index() {
    return std::make_unique<on_demand_index<simdjson::ondemand::parser>>();
}

inline bool is_utf8(std::string_view text) {
    return simdjson::validate_utf8(text.data(), text.size());
}

/// Says why `find_tokens` failed.
[[noreturn]] PAGEWALK_COLD inline void refuse_text(simdjson::error_code problem, std::string_view text) {
    switch (is_utf8(text) ? problem : simdjson::UTF8_ERROR) {
    case simdjson::UTF8_ERROR: {
        std::size_t begin = 0;
        for (std::size_t end = 0; end <= text.size(); ++end) {
            if (end < text.size() && static_cast<unsigned char>(text[end]) >= 0x80U)
                continue;
            if (end > begin && !is_utf8(text.substr(begin, end - begin)))
                break;
            begin = end + 1;
        }
        fail(error_kind::bad_reply, {"the body is not UTF-8 (near byte ", begin, ")"});
    }
    case simdjson::EMPTY: fail(error_kind::bad_reply, {"the body is empty"});
    case simdjson::UNCLOSED_STRING:
        fail(error_kind::bad_reply,
             {"the body is cut or broken: it ends inside a string (byte ", text.size(), ")"});
    case simdjson::UNESCAPED_CHARS:
        fail(error_kind::bad_reply, {"the body is not valid JSON: a string holds a raw control character"});
    case simdjson::CAPACITY:
    case simdjson::MEMALLOC:
        fail(error_kind::limit, {"a body of ", text.size(), " bytes is too large to parse"});
    default: fail(error_kind::bad_reply, {"the body is not valid JSON: ", simdjson::error_message(problem)});
    }
}

} // namespace pagewalk::detail
