#include "corpus.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <random>
#include <string_view>
#include <utility>

namespace bench {

namespace {

class generator {
public:
    explicit generator(std::uint64_t seed) : random_(seed) {}

    std::uint64_t below(std::uint64_t count) { return random_() % count; }

    std::string row(shape kind, std::size_t serial) {
        std::string out = R"({"id":)";
        out += kind == shape::integer_keys ? std::to_string(1'000'000 + (serial * 7)) : '"' + uuid() + '"';
        if (kind == shape::small || kind == shape::integer_keys) {
            add(out, {R"(,"updatedAt":")", time(), R"(","status":")", pick({"active", "pending", "closed"})});
            add(out, {R"(","amount":)", number(100'000), "}"});
            return out;
        }
        if (kind == shape::irregular) {
            add_some(out);
            add(out, {R"(,"updatedAt":")", time(), "\"}"});
            return out;
        }
        add(out, {R"(,"number":)", number(1'000'000), R"(,"name":")",
                  pick({"Đurđa", "Marko", "Ана", "João", "Ivana"}), " "});
        add(out,
            {pick({"Šćepanović", "Horvat", "Петровска", "Gonçalves", R"(O\"Neil)"}), R"(","email":"person)"});
        add(out, {number(100'000), R"(@company.example","active":)", pick({"true", "true", "false"})});
        add(out, {R"(,"salary":)", number(9'000), ".", number(100), R"(,"unit":{"id":)", number(500),
                  R"(,"name":")"});
        add(out, {pick({"Računovodstvo", "Sales", "Логистика"}),
                  R"(","manager":null},"address":{"street":"Ulica kralja Tomislava )"});
        add(out, {number(200), R"(","city":")", pick({"Zagreb", "Скопје", "São Paulo", "Split"}),
                  R"(","zip":")", number(99'999)});
        add(out, {R"("},"tags":["staff",")", pick({"remote", "on-site", "part-time"}), R"("],"note":")",
                  note(), "\""});
        if (kind == shape::large)
            add_lines(out);
        add(out, {R"(,"createdAt":")", time(), R"(","updatedAt":")", time(), "\"}"});
        return out;
    }

    std::string respell(const std::string& row, spelling how) {
        switch (how) {
        case spelling::pretty: return indent(row);
        case spelling::reordered: return shuffle(row);
        case spelling::escaped:
            return replace(replace(row, R"("id")", R"("\u0069d")"), "updatedAt", R"(updated\u0041t)");
        default: return row;
        }
    }

private:
    /// Calls `take(byte, depth)`. The depth is 0 inside a string, and a bracket has that of what it holds.
    template <class Take>
    static void each_byte(std::string_view row, Take take) {
        std::size_t depth = 0;
        bool in_string = false;
        bool escaped = false;
        for (const char c : row) {
            depth += !in_string && (c == '{' || c == '[') ? 1U : 0U;
            take(c, in_string ? 0 : depth);
            depth -= !in_string && (c == '}' || c == ']') ? 1U : 0U;
            in_string = in_string != (c == '"' && !escaped);
            escaped = c == '\\' && !escaped;
        }
    }

    static std::string indent(std::string_view row) {
        std::string out = "\n    ";
        each_byte(row, [&out](char c, std::size_t depth) {
            if (depth > 0 && (c == '}' || c == ']'))
                out.append("\n").append(2 + (2 * depth), ' ');
            out += c;
            if (depth > 0 && (c == '{' || c == '[' || c == ','))
                out.append("\n").append(4 + (2 * depth), ' ');
            out += depth > 0 && c == ':' ? " " : "";
        });
        return out;
    }

    std::string shuffle(std::string_view row) {
        std::vector<std::string> members;
        each_byte(row, [&members](char c, std::size_t depth) {
            if (depth == 1 && (c == '{' || c == ','))
                members.emplace_back();
            else if (depth != 1 || c != '}')
                members.back() += c;
        });
        std::string out;
        for (std::size_t left = members.size(); left > 0; --left) {
            std::swap(members[below(left)], members[left - 1]);
            add(out, {out.empty() ? "{" : ",", members[left - 1]});
        }
        return out + '}';
    }

    static std::string replace(std::string text, std::string_view from, std::string_view to) {
        return text.replace(text.find(from), from.size(), to);
    }

    static void add(std::string& out, std::initializer_list<std::string_view> parts) {
        for (const std::string_view part : parts)
            out += part;
    }

    std::string_view pick(std::initializer_list<std::string_view> choices) {
        return std::data(choices)[below(choices.size())];
    }
    std::string number(std::uint64_t limit) { return std::to_string(below(limit)); }

    std::string_view note() {
        return pick({R"(Ugovor \"na neodređeno\"\nprodužen do kraja godine)",
                     R"(Moved from C:\\hr\\2025 \u2014 see the archive)",
                     "Sem observações no último período de avaliação"});
    }

    void add_some(std::string& out) {
        for (const std::string_view name :
             {"owner", "region", "code", "priority", "parent", "reference", "score", "label"}) {
            if (const std::uint64_t kind = below(3); kind == 1)
                add(out, {",\"", name, "\":\"", pick({"north", "in review", "A-1042", "unassigned"}), "\""});
            else if (kind == 2)
                add(out, {",\"", name, "\":", number(100'000)});
        }
    }

    void add_lines(std::string& out) {
        out += R"(,"lines":[)";
        for (int i = 0; i < 20; ++i) {
            add(out, {i > 0 ? "," : "", R"({"sku":")", uuid(), R"(","description":")", note(), " ",
                      pick({"Office supplies and equipment", "Услуги за одржување"})});
            add(out, {R"(","quantity":)", number(50), R"(,"price":)", number(1'000), ".", number(100),
                      R"(,"taxed":)", pick({"true", "false"}), R"(,"discount":null})"});
        }
        out += ']';
    }

    std::string uuid() {
        std::string text = "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx";
        for (char& c : text)
            c = c == 'x' ? "0123456789abcdef"[below(16)] : c;
        return text;
    }

    std::string time() {
        const auto seconds = static_cast<std::time_t>(1'735'689'600 + below(30'000'000));
        std::tm parts{};
        std::array<char, 32> text{};
        const std::size_t length =
            std::strftime(text.data(), text.size(), "%FT%T.", gmtime_r(&seconds, &parts));
        return std::string(text.data(), length) + std::to_string(1000 + below(1000)).substr(1) + 'Z';
    }

    std::mt19937_64 random_;
};

/// It has no digits, since a token that holds a page's number is read as one.
std::string opaque_token(std::size_t page) {
    std::string token = std::to_string(page);
    for (char& c : token)
        c = static_cast<char>(c - '0' + 'a');
    return "after-" + token;
}

} // namespace

corpus::corpus(const corpus_settings& given) : settings(given) {
    generator make(given.seed);
    std::vector<std::string> recent(std::max<std::size_t>(given.repeat_within, 1));
    for (std::size_t done = 0; done < given.count;) {
        std::string page = R"({"items":[)";
        for (std::size_t i = 0; i < given.page_size && done < given.count; ++i, ++done) {
            page += i > 0 ? "," : "";
            starts.push_back(page.size());
            if (given.repeat_within > 0 && distinct > 0 && make.below(10) == 0) {
                page += recent[make.below(std::min(distinct, recent.size()))];
            } else {
                page += recent[distinct % recent.size()] =
                    make.respell(make.row(given.rows, distinct), given.text);
                ++distinct;
            }
        }
        page += done < given.count ? R"(],"next":")" + opaque_token(pages.size() + 1) + "\"}"
                                   : R"(],"next":null})";
        bytes += page.size();
        pages.push_back(std::move(page));
    }
}

void corpus::write_window(std::size_t offset, std::size_t size, std::string& out) const {
    out = R"({"items":[)";
    // From the memory that the other contenders read, in as few copies.
    for (std::size_t at = offset, end = std::min(offset + size, settings.count); at < end;) {
        const std::string& page = pages[at / settings.page_size];
        const std::size_t stop = std::min(end, at - (at % settings.page_size) + settings.page_size);
        const bool to_page_end = stop % settings.page_size == 0 || stop == settings.count;
        out += at > offset ? "," : "";
        out.append(page, starts[at], (to_page_end ? page.rfind(']') : starts[stop] - 1) - starts[at]);
        at = stop;
    }
    out += R"(],"total":)" + std::to_string(settings.count) + '}';
}

} // namespace bench
