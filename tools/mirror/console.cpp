#include "console.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <iostream>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <simdjson.h>
#include <unistd.h>

namespace mirror {

namespace {

std::string counted(std::uint64_t count, const char* one, const char* many) {
    return std::to_string(count) + ' ' + (count == 1 ? one : many);
}

std::string counts(const pagewalk::report& so_far) {
    std::string text =
        counted(so_far.rows, "row", "rows") + " in " + counted(so_far.requests, "request", "requests");
    const auto add = [&text](std::uint64_t count, const char* one, const char* many) {
        text += count > 0 ? ", " + counted(count, one, many) : "";
    };
    add(so_far.written, "written", "written");
    add(so_far.removed, "removed", "removed");
    add(so_far.duplicates, "duplicate", "duplicates");
    add(so_far.set_aside, "set aside", "set aside");
    add(so_far.vanished, "list not found", "lists not found");
    add(so_far.absent, "list absent", "lists absent");
    add(so_far.retries, "retry", "retries");
    add(static_cast<std::uint64_t>(std::chrono::round<std::chrono::seconds>(so_far.waited).count()),
        "s waited", "s waited");
    return text;
}

[[noreturn]] void output_failed() {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

} // namespace

console::console(bool print_rows) : print_rows_(print_rows), on_terminal_(::isatty(STDERR_FILENO) != 0) {
    // Found out later, it would be after rows were stored that no run prints again.
    if (print_rows && (::fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY) {
        errno = EBADF;
        output_failed();
    }
}

void console::hear(const pagewalk::event& what) {
    using pagewalk::event_kind;
    if (what.kind == event_kind::written) {
        if (print_rows_)
            print(what.json);
        return;
    }
    flush();
    if (what.kind == event_kind::trace) {
        clear_progress();
        std::cerr << std::string(what.text) + '\n';
    }
    if (what.kind == event_kind::retry || what.kind == event_kind::set_aside)
        say((what.kind == event_kind::retry ? "retrying: " : "set aside: ") + std::string(what.text));
    const auto now = std::chrono::steady_clock::now();
    if (on_terminal_ &&
        (what.kind == event_kind::wait || now - last_shown_ > std::chrono::milliseconds(100))) {
        std::cerr << "\r\033[K" + counts(what.report) + (what.kind == event_kind::wait ? ", waiting" : "");
        progress_shown_ = true;
        last_shown_ = now;
    }
}

void console::print(std::string_view json) {
    clear_progress();
    line_.resize(json.size() + simdjson::SIMDJSON_PADDING);
    std::size_t length = 0;
    if (const auto problem = simdjson::minify(json.data(), json.size(), line_.data(), length))
        throw simdjson::simdjson_error(problem);
    line_[length++] = '\n';
    // Whole lines only, so that a killed process leaves no half row behind.
    if (buffered_ + length > BUFSIZ / 2)
        flush();
    buffered_ += length;
    if (std::fwrite(line_.data(), 1, length, stdout) != length)
        output_failed();
    if (buffered_ > BUFSIZ / 2)
        flush();
}

void console::flush() {
    buffered_ = 0;
    if (std::fflush(stdout) != 0)
        output_failed();
}

void console::say(std::string_view line) {
    clear_progress();
    std::cerr << "pagewalk-mirror: " + pagewalk::printable(line) + '\n';
}

void console::summarise(const pagewalk::report& done, const std::string& label) {
    flush();
    say(label + counts(done) + "; completeness: " + std::string(to_string(done.completeness)) +
        (done.reason.empty() ? "" : " (" + done.reason + ")"));
    if (!done.serial_because.empty())
        say(label + "one request at a time: " + done.serial_because);
}

void console::clear_progress() {
    if (std::exchange(progress_shown_, false))
        std::cerr << "\r\033[K";
}

pagewalk::options options_for(const arguments& given, console& out, const pagewalk::cancellation& stop) {
    const std::uint64_t concurrency = given.number("--concurrency").value_or(1);
    if (concurrency < 1 || concurrency > 1024)
        throw usage_error("--concurrency takes a number from 1 to 1024");
    return {.observer = [&out](const pagewalk::event& what) { out.hear(what); },
            .cancel = stop,
            .set_aside_bad_rows = given.has("--set-aside"),
            .concurrency = concurrency,
            .trace = given.has("--trace")};
}

} // namespace mirror
