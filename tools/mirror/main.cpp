#include "arguments.hpp"
#include "verbs.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <iostream>
#include <string_view>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

namespace {

constexpr std::string_view help = R"(Keeps a mirror of a paginated API without losing a row.

  pagewalk-mirror describe URL [--header 'N: value']... [--since NAME]
    Prints a draft description of the JSON list at URL, and says which parts are guesses.
      --since NAME[=TEXT]  a filter by time of change to try first; {} in TEXT is the time
  pagewalk-mirror check --description FILE [--resource NAME]
    Tests each claim of a description against its server, and names the settings to change.

  pagewalk-mirror sync|reconcile --description FILE [--resource NAME] --db FILE|URL
  pagewalk-mirror sync|reconcile --api locco|earhiva|afflux --base-url URL --resource NAME --db FILE|URL
      --resource NAME      of a description: one list, with its parents (default: all)
      --db                 a SQLite file, or a postgresql:// URL; rows go to the table pagewalk_rows
      --scope NAME         the tenant (default: locco's X-Company-Id, elsewhere the base URL)
      --header 'N: value'  sent with every request; may be repeated
      --print              write each row that changed the mirror to standard output
      --set-aside          leave out and count rows with no usable key or version, instead of failing
      --size N             the most rows to ask for in a page
      --quota N/TIME,...   the key's limits, such as 100/1s,10000/1h; shared through a PostgreSQL --db
      --summary FILE       add a line of JSON for each list and run; - is standard output
      --removable-share X  the share of a list that a reconcile may remove (default: 0.5)
    sync only:
      --every TIME         keep polling (90, 30s, 5m, 1h) until SIGINT or SIGTERM, or a list stops for good
      --keep-going         poll the other lists even then
      --reconcile-every TIME
      --restart            forget the checkpoint, and read everything again
      --restart-when-expired  do so whenever the server has let its token expire
    reconcile only:
      --dry-run            count what is missing, differs or was deleted, and change nothing
      --force              remove even more than the removable share

  pagewalk-mirror list --description FILE [--resource NAME] [--limit N]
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

  All of these also take:
      --set NAME=VALUE     with --description: the value of one of its variables; may be repeated
      --concurrency N      the most requests in flight (default: 1)
      --trace              show each request and reply on standard error, with secrets masked

  pagewalk-mirror streams --db FILE|URL
    Prints each stream's id, name, row count, checkpoint and last run, as one line of JSON.
  pagewalk-mirror drop --db FILE|URL --stream ID
  pagewalk-mirror rename --db FILE|URL --stream ID [--to-api|--to-scope|--to-resource|--to-filter TEXT]...
  pagewalk-mirror --version

The bearer token comes from PAGEWALK_TOKEN; a description names its own secrets.
Exit status: 0 done, 1 failed, 2 wrong usage or a mistake in the description.
)";

/// Turns SIGINT and SIGTERM into a cancellation, on a thread, since a signal handler may not lock. What no
/// cancellation reaches, such as a write to a full pipe or a name lookup, is not waited for: the stores are
/// safe against a sudden end.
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
            if (!finished_.wait_for(std::chrono::milliseconds(1500)))
                ::_exit(1);
        });
    }
    signal_watch(const signal_watch&) = delete;
    signal_watch& operator=(const signal_watch&) = delete;
    ~signal_watch() {
        finished_.cancel();
        pthread_kill(watcher_.native_handle(), SIGINT);
        watcher_.join();
    }

private:
    sigset_t signals_{};
    pagewalk::cancellation finished_;
    std::thread watcher_;
};

/// A standard stream that is closed would give its number to the next file or socket, and rows or messages
/// would go there. This fills each gap with a file that cannot be written, and makes a broken pipe an error.
void guard_standard_streams() {
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
        if (::fcntl(number, F_GETFD) < 0 && ::open("/dev/null", O_RDONLY) != number)
            throw std::system_error(errno, std::generic_category(), "cannot open /dev/null");
    }
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
}

int run(std::span<char* const> words) {
    guard_standard_streams();
    if (std::ranges::any_of(words, [](std::string_view word) { return word == "--help" || word == "-h"; })) {
        std::cout << help;
        return 0;
    }
    if (words.size() == 1 && std::string_view(words.front()) == "--version") {
        std::cout << "pagewalk-mirror " MIRROR_VERSION "\n";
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
    if (verb == "check")
        return mirror::check(words.subspan(1), stop);
    if (verb == "describe")
        return mirror::describe(words.subspan(1), stop);
    if (verb == "streams")
        return mirror::streams(words.subspan(1), stop);
    if (verb == "drop")
        return mirror::drop(words.subspan(1), stop);
    if (verb == "rename")
        return mirror::rename(words.subspan(1), stop);
    throw mirror::usage_error(
        "the first word must be sync, reconcile or list, or check, describe, streams, drop or rename");
}

} // namespace

int main(int argc, char** argv) {
    try {
        return run({argv + 1, argv + argc});
    } catch (const mirror::usage_error& problem) {
        std::cerr << "pagewalk-mirror: " << pagewalk::printable(problem.what()) << "; see --help\n";
        return 2;
    } catch (const pagewalk::error& problem) {
        std::cerr << "pagewalk-mirror: " << problem.what() << '\n';
        return problem.kind() == pagewalk::error_kind::bad_setting ? 2 : 1;
    } catch (const std::exception& problem) {
        std::cerr << "pagewalk-mirror: " << pagewalk::printable(problem.what()) << '\n';
        return 1;
    }
}
