#pragma once

#include <pagewalk/core/error.hpp>
#include <pagewalk/json/decoder.hpp>

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <archive.h>
#include <archive_entry.h>

namespace pagewalk {

namespace detail {

/// The content of a gzip file, or of the only file in a zip archive.
inline std::string unpacked(std::string_view body, std::size_t most_bytes) {
    const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
    if (!reader)
        throw std::bad_alloc();
    const auto require = [&reader](bool holds) {
        const char* cause = holds ? nullptr : archive_error_string(reader.get());
        if (!holds)
            fail(error_kind::bad_reply,
                 {"the packed body is cut or broken: ", excerpt(cause != nullptr ? cause : "")});
    };
    if (body.starts_with("PK")) { // Its directory stands last, so only a whole one opens.
        require(archive_read_support_format_zip_seekable(reader.get()) == ARCHIVE_OK);
    } else {
        require(archive_read_support_filter_gzip(reader.get()) == ARCHIVE_OK);
        require(archive_read_support_format_raw(reader.get()) == ARCHIVE_OK);
        require(archive_read_support_format_empty(reader.get()) == ARCHIVE_OK);
    }
    require(archive_read_open_memory(reader.get(), body.data(), body.size()) == ARCHIVE_OK);
    require(body.starts_with("PK") || archive_filter_code(reader.get(), 0) == ARCHIVE_FILTER_GZIP);

    std::optional<std::string> content;
    archive_entry* entry = nullptr;
    for (int result = 0; (result = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
        require(result >= ARCHIVE_WARN); // It warns of a name that the locale cannot spell.
        if (archive_entry_filetype(entry) == AE_IFDIR)
            continue;
        if (content)
            fail(error_kind::bad_reply, {"the zip archive holds more than one file"});
        content.emplace();
        std::array<char, 16'384> chunk{};
        for (la_ssize_t got = 0; (got = archive_read_data(reader.get(), chunk.data(), chunk.size())) != 0;) {
            require(got > 0);
            if (content->append(chunk.data(), static_cast<std::size_t>(got)).size() > most_bytes)
                fail(error_kind::limit,
                     {"unpacked, the body is larger than ", most_bytes, " bytes (`limits.body_bytes`)"});
        }
    }
    return std::move(content).value_or("");
}

} // namespace detail

/// Decodes a body that is a gzip file, or a zip archive of one file, and holds what `inner` reads: JSON by
/// default. A body that is neither is read as it is. Link with libarchive.
[[nodiscard]] inline body_decoder unpack(const body_decoder& inner = {}) {
    const auto decode = [inner](std::string_view body, std::string_view content_type,
                                std::size_t most_bytes) {
        const bool is_packed = body.starts_with("\x1F\x8B") || body.starts_with("PK\x03\x04");
        std::string content = is_packed ? detail::unpacked(body, most_bytes) : std::string(body);
        return inner && !content.empty() ? inner(content, content_type, most_bytes) : content;
    };
    return {decode, {.accept = "*/*", .open_ended = inner.format().open_ended}};
}

} // namespace pagewalk
