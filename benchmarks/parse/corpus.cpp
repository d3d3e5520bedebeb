#include "corpus.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <random>
#include <string_view>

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

private:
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
                page += recent[distinct % recent.size()] = make.row(given.rows, distinct);
                ++distinct;
            }
        }
        page += done < given.count ? R"(],"next":"page-)" + std::to_string(pages.size() + 1) + "\"}"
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
