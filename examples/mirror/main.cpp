#include "arguments.hpp"
#include "verbs.hpp"

#include <algorithm>
#include <csignal>
#include <iostream>
#include <string_view>
#include <thread>

#include <pthread.h>

namespace {

constexpr std::string_view help = R"(Keeps a mirror of a paginated API without losing a row.

  pagewalk-mirror sync|reconcile --api locco|earhiva|afflux --base-url URL --resource NAME --db FILE|URL
      --db                 a SQLite file, or a postgresql:// URL; rows go to the table pagewalk_rows
      --scope NAME         the tenant (default: locco's X-Company-Id, elsewhere the base URL)
      --header 'N: value'  sent with every request; may be repeated
      --print              write each row that changed the mirror to standard output
      --set-aside          leave out and count rows with no usable key or version, instead of failing
      --size N             the most rows to ask for in a page
      --quota N/TIME,...   the key's limits, such as 100/1s,10000/1h; shared through a PostgreSQL --db
    sync only:
      --every TIME         keep polling (90, 30s, 5m, 1h) until SIGINT or SIGTERM
      --reconcile-every TIME
      --restart            forget the checkpoint, and read everything again
    reconcile only:
      --dry-run            count what is missing, differs or was deleted, and change nothing
      --force              remove even more than half of the rows

  pagewalk-mirror list URL --paging link|next-url|token|last-key|offset|page|single
    Prints each row of any JSON API once, as one line.
      --rows POINTER       the array of rows (default: the root)
      --key POINTER        a row's key (default: /id)
      --next POINTER       the next URL (default: /next) or token
      --more POINTER       a flag that says whether more rows follow
      --total POINTER      the number of rows
      --param NAME         carries the token, key, offset or page number (from 1)
      --size-param NAME    carries the page size
      --size N             the page size (default: 100)
      --limit N            stop after N rows
      --header 'N: value'

The bearer token comes from PAGEWALK_TOKEN. Exit status: 0 done, 1 failed, 2 wrong usage.
)";

/// Turns SIGINT and SIGTERM into a cancellation, on a thread, since a signal handler may not lock.
class signal_watch {
public:
    explicit signal_watch(const pagewalk::cancellation& stop) {
        sigemptyset(&signals_);
        sigaddset(&signals_, SIGINT);
        sigaddset(&signals_, SIGTERM);
        pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
        watcher_ = std::thread([this, stop] {
            int caught = 0;
            sigwait(&signals_, &caught);
            stop.cancel();
        });
    }
    signal_watch(const signal_watch&) = delete;
    signal_watch& operator=(const signal_watch&) = delete;
    ~signal_watch() {
        pthread_kill(watcher_.native_handle(), SIGINT);
        watcher_.join();
    }

private:
    sigset_t signals_{};
    std::thread watcher_;
};

int run(std::span<char* const> words) {
    if (std::ranges::any_of(words, [](std::string_view word) { return word == "--help" || word == "-h"; })) {
        std::cout << help;
        return 0;
    }
    const pagewalk::cancellation stop;
    const signal_watch watch(stop);
    const std::string_view verb = words.empty() ? "" : words.front();
    if (verb == "sync")
        return mirror::sync(words.subspan(1), stop);
    if (verb == "reconcile")
        return mirror::reconcile(words.subspan(1), stop);
    if (verb == "list")
        return mirror::list(words.subspan(1), stop);
    throw mirror::usage_error("the first word must be sync, reconcile or list");
}

} // namespace

int main(int argc, char** argv) {
    try {
        return run({argv + 1, argv + argc});
    } catch (const mirror::usage_error& problem) {
        std::cerr << "pagewalk-mirror: " << problem.what() << "; see --help\n";
        return 2;
    } catch (const pagewalk::error& problem) {
        std::cerr << "pagewalk-mirror: " << problem.what() << '\n';
        return problem.kind() == pagewalk::error_kind::bad_setting ? 2 : 1;
    } catch (const std::exception& problem) {
        std::cerr << "pagewalk-mirror: " << problem.what() << '\n';
        return 1;
    }
}
