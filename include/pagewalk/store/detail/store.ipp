// Defines what store/store.hpp declares.

namespace pagewalk::detail {

void require_unmoved(const stream_id& stream, const std::optional<checkpoint>& saved,
                     const std::optional<checkpoint>& expected) {
    if (saved != expected) {
        throw error({.kind = error_kind::conflict,
                     .cause = cat({"someone else has moved the checkpoint of \"", stream.to_string(), "\""}),
                     .transient = true});
    }
}

std::optional<checkpoint> read_saved(const std::optional<std::string>& text, const stream_id& stream,
                                     std::string_view place) {
    if (!text)
        return std::nullopt;
    try {
        // What the store was given, it gives back: `limits.token_bytes` has bounded it.
        checkpoint saved = checkpoint::parse(*text, text->size());
        require_stream(saved, stream);
        return saved;
    } catch (const error& problem) {
        fail(problem.kind(), {place, ", stream \"", stream.to_string(), "\": ", problem.what()});
    }
}

} // namespace pagewalk::detail
