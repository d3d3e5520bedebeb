// Token positions come from `iterate_raw`, which simdjson marks as private. So its shape is checked when
// this file is compiled, and its meaning once in each run, before any reply is read.

#include <algorithm>
#include <array>
#include <concepts>
#include <string>

#include <simdjson.h>

namespace pagewalk::detail {

template <class Parser>
concept gives_token_positions =
    requires(Parser parser, simdjson::padded_string_view text, simdjson::ondemand::json_iterator tokens) {
        parser.iterate_raw(text).get(tokens);
        { tokens.position() } -> std::same_as<token_ptr>;
    };
static_assert(gives_token_positions<simdjson::ondemand::parser> && simdjson::SIMDJSON_PADDING <= json_padding,
              "pagewalk: this simdjson has changed its private token interface. Use one of the versions that "
              "docs/install.md lists");

#if defined(SIMDJSON_DEVELOPMENT_CHECKS) && SIMDJSON_DEVELOPMENT_CHECKS
inline namespace checked_build {
#else
inline namespace unchecked_build {
#endif

/// Each set of flags gives this class another name, and `flatten` keeps an optimised one from calling a
/// copy of simdjson's inline functions that was compiled for another layout.
template <class Parser>
class on_demand_backend final : public token_index::backend {
public:
    PAGEWALK_FLATTEN on_demand_backend() = default;
    on_demand_backend(const on_demand_backend&) = delete;
    on_demand_backend& operator=(const on_demand_backend&) = delete;
    PAGEWALK_FLATTEN ~on_demand_backend() override = default;

    PAGEWALK_FLATTEN int index(std::string_view text, token_ptr& first) override {
        // With room to spare, so that a slightly longer page allocates nothing.
        constexpr std::size_t most_spare = std::size_t{1} << 20U;
        if (parser_.capacity() < text.size()) {
            const std::size_t wanted = text.size() + std::min(text.size() / 4, most_spare);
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

void require_known_tokens(token_index::backend& candidate) {
    constexpr std::string_view sample = R"( {"a\"[": [-1.5e3, true,"ab"]} 7 )";
    constexpr std::array<std::uint32_t, 13> expected{1, 2, 8, 10, 11, 17, 19, 23, 24, 28, 29, 31, 33};
    const std::string padded = std::string(sample) + std::string(json_padding, '\0');
    token_ptr first = nullptr;
    if (candidate.index({padded.data(), sample.size()}, first) != simdjson::SUCCESS ||
        !std::equal(expected.begin(), expected.end(), first)) {
        fail(error_kind::bad_setting, {"this simdjson has changed its private token interface. Use one of "
                                       "the versions that pagewalk's docs/install.md lists"});
    }
}

/// The linker keeps one file's copy of this function, and any copy serves all files.
PAGEWALK_NOINLINE inline std::unique_ptr<token_index::backend> make_token_backend() {
    auto made = std::make_unique<on_demand_backend<simdjson::ondemand::parser>>();
    [[maybe_unused]] static const bool checked = (require_known_tokens(*made), true);
    return made;
}

bool is_utf8(std::string_view text) {
    return simdjson::validate_utf8(text.data(), text.size());
}

std::size_t first_bad_utf8(std::string_view text) {
    std::size_t begin = 0;
    for (std::size_t end = 0; end <= text.size(); ++end) {
        if (end < text.size() && static_cast<unsigned char>(text[end]) >= 0x80U)
            continue;
        if (end > begin && !is_utf8(text.substr(begin, end - begin)))
            break;
        begin = end + 1;
    }
    return begin;
}

[[noreturn]] PAGEWALK_COLD inline void refuse_text(simdjson::error_code problem, std::string_view text) {
    switch (is_utf8(text) ? problem : simdjson::UTF8_ERROR) {
    case simdjson::UTF8_ERROR:
        fail(error_kind::bad_reply, {"the body is not UTF-8 (near byte ", first_bad_utf8(text), ")"});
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

token_ptr token_index::find_tokens(std::string_view text) {
    if (trimmed(text).empty())
        fail(error_kind::bad_reply, {"the body is empty"});
    // From 3.6 on simdjson would skip it, and count every offset from there.
    if (text.starts_with("\xEF\xBB\xBF"))
        fail(error_kind::bad_reply, {"the body is not valid JSON: it has a second byte order mark"});
    if (!backend_)
        backend_ = make_token_backend();
    token_ptr first = nullptr;
    if (const int problem = backend_->index(text, first); problem != simdjson::SUCCESS)
        refuse_text(static_cast<simdjson::error_code>(problem), text);
    return first;
}

} // namespace pagewalk::detail
