#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace pagewalk {

/// Turns a body of another format, such as XML or CSV, into the JSON that the rest of an `endpoint`
/// describes.
///
/// It is given every body that is not empty, with its `Content-Type`, and may be called from several threads.
/// It must throw on a body that is cut or broken, or rows would be lost: the page is then asked for again. If
/// it throws on an error reply, that is reported as the server sent it.
using body_decoder = std::function<std::string(std::string_view body, std::string_view content_type)>;

} // namespace pagewalk
