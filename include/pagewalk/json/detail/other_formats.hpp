#pragma once

#include <pagewalk/core/error.hpp>

#include <string_view>
#include <utility>

// Names a body that is plainly something else than what was expected.
namespace pagewalk::detail {

inline void refuse_compressed(std::string_view text) {
    using signature = std::pair<std::string_view, const char*>;
    for (const auto& [first_bytes, name] :
         {signature{"\x1F\x8B", "gzip"}, signature{"\x28\xB5\x2F\xFD", "zstd"},
          signature{"PK\x03\x04", "zip"}, signature{"\x78\x01", "zlib"}, signature{"\x78\x9C", "zlib"},
          signature{"\x78\xDA", "zlib"}}) {
        if (text.starts_with(first_bytes))
            fail(error_kind::bad_reply,
                 {"the body is still compressed with ", name,
                  ": the server sent no `Content-Encoding`, or the transport did not undo it"});
    }
}

inline void refuse_other_formats(std::string_view text) {
    if (trimmed(text).starts_with('<'))
        fail(error_kind::bad_reply, {"the body is HTML or XML, not JSON"});
    refuse_compressed(text);
}

} // namespace pagewalk::detail
