#include <pagewalk/apis/github.hpp>
#include <pagewalk/http/curl.hpp>
#include <pagewalk/json/pfr.hpp>
#include <pagewalk/pagewalk.hpp>

#include <iostream>

struct user {
    std::string login;
};

struct issue {
    std::int64_t number;
    std::string title;
    std::optional<user> assignee;
    pagewalk::instant updated_at;
};

int main(int argc, char** argv) try {
    const pagewalk::apis::github github(pagewalk::curl_transport(), {.base_url = argc > 1 ? argv[1] : ""});
    for (const issue& each : pagewalk::rows<issue>(github.list("issues")) | pagewalk::limit(10))
        std::cout << each.number << " changed " << each.updated_at << (each.assignee ? ", assigned\n" : "\n");
} catch (const pagewalk::error& problem) {
    std::cerr << problem << '\n';
    return 1;
}
