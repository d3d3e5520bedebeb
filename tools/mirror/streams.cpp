// The verbs that list, drop and rename the streams of a database. They ask no API.

#include "arguments.hpp"
#include "console.hpp"
#include "database.hpp"
#include "text.hpp"
#include "verbs.hpp"

#include <chrono>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace mirror {

namespace {

std::string to_json(const pagewalk::stream_run& run) {
    return '{' + json_member("began", run.began.to_string()) +
           ",\"seconds\":" + std::to_string(std::chrono::duration<double>(run.took).count()) + ',' +
           json_member("outcome", run.outcome) +
           (run.problem.empty() ? "" : ',' + json_member("problem", run.problem)) + '}';
}

std::string to_json(const pagewalk::stream_link& link) {
    if (link.parent == pagewalk::stream_id{})
        return json_member("list", link.list);
    return json_member("list", link.list) + ",\"parent\":{" +
           json_member("stream", pagewalk::short_id(link.parent)) + ',' +
           json_member("key", link.parent_key) + '}';
}

std::string to_json(const pagewalk::stored_stream& found, const std::vector<pagewalk::stream_link>& links) {
    const pagewalk::stream_id& name = found.stream;
    const auto& saved = found.checkpoint;
    return '{' + json_member("id", pagewalk::short_id(name)) + ',' + json_member("api", name.api) + ',' +
           json_member("scope", name.scope) + ',' + json_member("resource", name.resource) + ',' +
           json_member("filter", name.filter) + ",\"rows\":" + std::to_string(found.rows) +
           ",\"checkpoint\":" +
           (saved ? '{' + json_member("policy", saved->policy()) + ',' + json_member("mark", saved->mark()) +
                        '}'
                  : "null") +
           (found.problem.empty() ? "" : ',' + json_member("problem", found.problem)) +
           (links.empty() ? "" : ',' + to_json(links.front())) +
           ",\"last_run\":" + (found.last_run ? to_json(*found.last_run) : "null") + '}';
}

pagewalk::stored_stream with_id(const std::vector<pagewalk::stored_stream>& all, const std::string& id) {
    for (const pagewalk::stored_stream& each : all) {
        if (pagewalk::short_id(each.stream) == id)
            return each;
    }
    throw std::runtime_error("no stream has the id that --stream gives; `streams` lists them");
}

template <class Work>
int with_existing_store(const arguments& given, const pagewalk::cancellation& stop, Work work) {
    if (!given.rest().empty())
        throw usage_error("a word belongs to no option");
    const std::string db = given.required("--db");
    if (!is_postgres(db) && !std::filesystem::exists(db))
        throw std::runtime_error("there is no database " + db);
    return with_store(db, stop, [&work](auto& store) {
        work(store);
        return 0;
    });
}

} // namespace

int streams(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given(words, {"--db"}, {});
    console out(true);
    return with_existing_store(given, stop, [&out](auto& store) {
        for (const pagewalk::stored_stream& each : store.streams())
            out.print(to_json(each, store.links_to(each.stream)));
        out.flush();
    });
}

int drop(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given(words, {"--db", "--stream"}, {});
    const std::string id = given.required("--stream");
    return with_existing_store(given, stop, [&id](auto& store) {
        const pagewalk::stored_stream found = with_id(store.streams(), id);
        store.drop(found.stream);
        console(false).say("dropped " + found.stream.to_string() + ", with " + std::to_string(found.rows) +
                           " rows");
    });
}

int rename(std::span<char* const> words, const pagewalk::cancellation& stop) {
    const arguments given(words,
                          {"--db", "--stream", "--to-api", "--to-scope", "--to-resource", "--to-filter"}, {});
    const std::string id = given.required("--stream");
    return with_existing_store(given, stop, [&](auto& store) {
        const pagewalk::stream_id from = with_id(store.streams(), id).stream;
        const pagewalk::stream_id to{given.find("--to-api").value_or(from.api),
                                     given.find("--to-scope").value_or(from.scope),
                                     given.find("--to-resource").value_or(from.resource),
                                     given.find("--to-filter").value_or(from.filter)};
        store.rename(from, to);
        console(false).say("renamed to " + to.to_string() + ", whose id is " + pagewalk::short_id(to));
    });
}

} // namespace mirror
