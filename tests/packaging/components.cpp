// Links only if the targets of the optional parts bring their libraries. It is quick to compile.

#include <curl/curl.h>
#include <sqlite3.h>

#include <pagewalk/core/report.hpp>

int main() {
    return curl_version() != nullptr && sqlite3_libversion_number() > 0 ? 0 : 1;
}
