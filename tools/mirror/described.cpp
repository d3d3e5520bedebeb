#include "described.hpp"

#include <pagewalk/http/curl.hpp>

#ifdef MIRROR_HAS_XML
#include <pagewalk/formats/xml.hpp>
#endif

#ifdef MIRROR_HAS_UNPACK
#include <pagewalk/formats/unpack.hpp>
#endif

#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>

namespace mirror {

namespace {

/// Each file is read once, since it may be a pipe.
const std::string& text_of_file(const std::string& path) {
    static std::map<std::string, std::string> read;
    if (!read.contains(path)) {
        std::error_code unused;
        std::ifstream file(path, std::ios::binary);
        if (!file || std::filesystem::is_directory(path, unused))
            throw usage_error("cannot read the description " + path);
        // One byte more than is allowed, so that it is refused.
        std::string& text = read[path];
        for (char c = 0; text.size() <= pagewalk::longest_description && file.get(c);)
            text += c;
    }
    return read[path];
}

} // namespace

pagewalk::description read_description(const arguments& given,
                                       const std::optional<pagewalk::any_budget>& budget) {
    const std::string path = given.required("--description");
    pagewalk::description_settings settings{.folder = std::filesystem::path(path).parent_path().string()};
#ifdef MIRROR_HAS_XML
    settings.xml = pagewalk::xml;
#endif
#ifdef MIRROR_HAS_UNPACK
    settings.unpack = pagewalk::unpack;
#endif
    settings.variables = given.variables();
    settings.amend = [&](pagewalk::api_settings& api) {
        for (const pagewalk::name_value& line : given.headers())
            api.headers.set(line.name, line.value);
        api.scope = given.find("--scope").value_or(api.scope);
        api.traffic.budget = budget.value_or(api.traffic.budget);
    };
    return {text_of_file(path), pagewalk::curl_transport(), settings};
}

std::vector<std::string> named_lists(const arguments& given, const pagewalk::description& described) {
    const auto name = given.find("--resource");
    if (!name)
        return described.names();
    static_cast<void>(described.parent(*name)); // Throws if there is no such list.
    return {*name};
}

void refuse_beside_description(const arguments& given, std::initializer_list<std::string_view> options) {
    for (const std::string_view each : options) {
        if (given.has(each))
            throw usage_error(std::string(each) + " does not go with --description, which says that itself");
    }
    if (!given.rest().empty())
        throw usage_error("a word belongs to no option");
}

} // namespace mirror
