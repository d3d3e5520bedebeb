// A user's program, which scripts/check-packaging builds in each supported way.

#include <pagewalk/pagewalk.hpp>

#include <iostream>

int main() {
    const auto answer = [](const pagewalk::request& question) {
        if (question.url.ends_with("after=a"))
            return pagewalk::response{.body = R"({"items":[{"id":3}]})"};
        return pagewalk::response{.body = R"({"items":[{"id":1},{"id":2}],"next":"a"})"};
    };
    const pagewalk::api shop(answer, {.base_url = "https://shop.example"});
    const auto items = shop.list({.path = "items", .rows = "/items"},
                                 pagewalk::by_token({.next = "/next", .param = "after"}));
    pagewalk::memory_store mirror;
    const pagewalk::report done = pagewalk::sync(items, mirror);
    std::cout << mirror.snapshot(items.stream()).size() << " rows in " << done.requests << " requests\n";
}
