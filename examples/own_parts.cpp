// A cursor, a watermark policy, a transport and a store of one's own. None inherits from anything.
// The API is a journal that only grows, published in numbered volumes of which the last is still open.

#include <pagewalk/pagewalk.hpp>

#include <cstddef>
#include <cstdint>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace {

// [cursor]
/// Asks for /journal/1, /journal/2 and so on, until a volume is not sealed.
struct by_volume {
    static void write(const pagewalk::position& at, pagewalk::request& into) {
        into.url += '/' + std::to_string(at.page);
    }

    static void read(const pagewalk::reply& answer, pagewalk::page_facts& facts) {
        facts.more = answer.flag("/sealed");
        if (!facts.more) // To take this for the end would lose rows in silence.
            throw pagewalk::error(pagewalk::error_kind::bad_reply, "the volume lacks `sealed`");
    }

    static pagewalk::step advance(pagewalk::position& at, const pagewalk::page_info& page) {
        if (!*page.more)
            return {.last = true};
        ++at.page;
        return {};
    }
};
// [/cursor]

// [policy]
/// The next run starts at the first volume that was not sealed.
struct open_volume {
    static constexpr std::string_view name = "open_volume";

    static void start(const std::optional<std::string>& saved, pagewalk::position& at) {
        at.page = saved ? std::stoull(*saved) : 1;
    }

    static std::optional<std::string> advance(const pagewalk::page_info& /*page*/,
                                              const pagewalk::progress& now) {
        return std::to_string(now.next.page);
    }
};
// [/policy]

// [store]
struct entry_table {
    std::map<std::string, std::string> texts;
    std::optional<std::string> saved; // One stream. For more, keep a checkpoint for each `stream_id`.

    [[nodiscard]] std::optional<pagewalk::checkpoint> load(const pagewalk::stream_id& /*stream*/) const {
        return saved ? std::optional(pagewalk::checkpoint::parse(*saved)) : std::nullopt;
    }

    // In a database, all of this is one transaction.
    void commit(const pagewalk::batch<>& changes, const std::optional<pagewalk::checkpoint>& expected) {
        if (load(changes.stream()) != expected)
            throw pagewalk::error(pagewalk::error_kind::conflict, "someone else has moved the checkpoint");
        for (const std::string& key : changes.removals())
            texts.erase(key);
        for (const pagewalk::row& row : changes.upserts())
            texts[std::string(row.key())] = row.get<std::string>("/text");
        // An endpoint with `partial` rows would also have `changes.patches()` to merge.
        if (changes.checkpoint())
            saved = changes.checkpoint()->to_string();
    }
};
// [/store]

/// Stands for the HTTP client that the program already has, and the server behind it.
struct http_client {
    struct result {
        bool connected = false;
        int status = 0;
        std::map<std::string, std::string> headers{};
        std::string body{};
    };

    result send(const pagewalk::request& question) {
        if (++calls == 2)
            return {};
        const int last = 10 * std::stoi(question.url.substr(question.url.rfind('/') + 1));
        std::string list;
        for (int id = last - 9; id <= last && id <= entries; ++id)
            list +=
                std::string(list.empty() ? "" : ",") + R"({"text":"entry","id":)" + std::to_string(id) + "}";
        const std::string sealed = entries >= last ? "true" : "false";
        return {true, 200, {}, R"({"entries":[)" + list + R"(],"sealed":)" + sealed + "}"};
    }

    int entries = 25;
    int calls = 0;
};

} // namespace

int main() {
    http_client client;

    // [transport]
    const auto transport = [&client](const pagewalk::request& question) {
        auto got = client.send(question);
        if (!got.connected) // `transient` asks for a retry.
            throw pagewalk::error(
                {.kind = pagewalk::error_kind::transport, .cause = "no connection", .transient = true});
        pagewalk::response answer{.status = got.status, .body = std::move(got.body)};
        for (const auto& [name, value] : got.headers)
            answer.headers.add(name, value);
        return answer;
    };
    // [/transport]

    const pagewalk::api archive(transport, {.base_url = "https://archive.example"});
    const auto journal =
        pagewalk::changes(archive.list({.path = "journal", .rows = "/entries"}, by_volume()), open_volume());
    entry_table table;
    const pagewalk::report first = pagewalk::sync(journal, table);

    client.entries = 32;
    const pagewalk::report second = pagewalk::sync(journal, table);
    std::cout << first.rows << " rows with " << first.retries << " retry, then " << second.rows << " in "
              << second.requests << " requests; " << table.texts.size() << " stored\n";
    return first.rows == 25 && first.retries == 1 && second.requests == 2 && table.texts.size() == 32 ? 0 : 1;
}
