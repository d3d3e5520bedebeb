// Every public concept, with a type that models it and one that nearly does.

#include <pagewalk/pagewalk.hpp>
#include <pagewalk/testing/script.hpp>
#include <pagewalk/testing/server.hpp>

#ifdef WITH_ASIO // The other platforms' runs have only simdjson.
#include <pagewalk/sync/asio.hpp>
#endif

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

namespace concepts_test {
struct described {
    int key;
};
} // namespace concepts_test

template <>
struct pagewalk::json_traits<concepts_test::described> {
    static mapping<concepts_test::described> members();
};

namespace concepts_test {

using namespace pagewalk;
using std::declval;

// Rows

struct dated {
    std::string key;
    instant version;
};
struct only_key {
    int key;
};
struct real_key {
    double key;
};
struct unique {
    int key;
    std::unique_ptr<int> data;
};

static_assert(keyed_row<row> && keyed_row<owned_row> && keyed_row<dated> && keyed_row<std::string>);
struct joint_key {
    std::pair<std::string, int> key;
};
struct half_real_key {
    std::pair<std::string, double> key;
};
static_assert(keyed_row<joint_key> && !keyed_row<half_real_key>);
static_assert(!keyed_row<real_key> && !keyed_row<double>);
static_assert(json_readable<int> && json_readable<std::optional<std::string>> && json_readable<instant>);
static_assert(json_readable<std::chrono::sys_seconds>);
static_assert(!json_readable<dated> && !json_readable<int*>);
static_assert(json_readable<std::map<std::string, std::variant<int, std::vector<epoch_time<>>>>>);
static_assert(!json_readable<std::map<double, int>> && !json_readable<std::variant<int, order>>);
static_assert(json_struct<described> && !json_struct<dated> && !json_struct<std::array<int, 2>>);
static_assert(std::movable<row> && !std::copy_constructible<row> && std::copyable<owned_row>);

// Cursors and policies

struct own_cursor {
    step advance(position&, const page_info&);
};
struct silent_cursor {
    void advance(position&, const page_info&);
};

template <class... Cursors>
constexpr bool all_http_cursors = (http_cursor<Cursors> && ...);
static_assert(all_http_cursors<by_page, by_offset, by_token, by_durable_token, by_link, by_last_key,
                               single_page, reanchor<by_page>>);
static_assert(cursor<own_cursor> && cursor<reanchor<own_cursor>> && !cursor<silent_cursor>);
static_assert(!http_cursor<own_cursor> && !http_cursor<reanchor<own_cursor>>);

struct nameless_policy {
    void start(const std::optional<std::string>&, position&);
    std::optional<std::string> advance(const page_info&, const progress&);
};
struct own_policy : nameless_policy {
    static constexpr std::string_view name = "own";
};

template <class... Policies>
constexpr bool all_policies = (watermark_policy<Policies> && ...);
static_assert(all_policies<newest_seen, highest_seen, server_mark, sync_token, durable_cursor, own_policy>);
static_assert(!watermark_policy<nameless_policy> && !watermark_policy<by_token> && !cursor<newest_seen>);

// Sources

using fetcher = page<dated> (*)(const position&);
struct unique_fetcher {
    page<dated> operator()(const position&);
    std::unique_ptr<int> connection;
};

template <class Cursor, class... Version>
using list_of = decltype(declval<api>().list({}, declval<Cursor>(), declval<Version>()...));
using dated_list = list_of<by_page, decltype(timestamp("/at"))>;
using numbered_list = list_of<by_page, decltype(sequence("/n"))>;

static_assert(page_function<fetcher> && page_function<std::vector<int> (*)(position)>);
static_assert(!page_function<int (*)(const position&)> && !page_function<page<dated> (*)(int)>);
static_assert(!page_function<page<dated> (*)(position&)>, "only the cursor moves the position");
static_assert(page_source<fetcher> && page_source<const http_source&> && page_source<any_source<dated>>);
static_assert(page_source<unique_fetcher> && page_source<unique_fetcher&>);

struct by_pair {
    using position_type = std::pair<int, int>;
    step advance(position_type&, const page_info&);
};
struct by_last_row {
    using position_type = int;
    using row_type = dated;
    step advance(int&, const page_info&, std::span<const dated>);
};
struct mismatched_cursor {
    using position_type = int;
    step advance(position&, const page_info&);
};
static_assert(cursor<by_pair> && cursor<by_last_row> && !cursor<mismatched_cursor> && !http_cursor<by_pair>);
static_assert(cursor<decltype(by_keyset(&dated::version, &dated::key))> && http_cursor<by_keyset<>>);

struct sdk {
    page<dated> fetch(const position&);
};
struct typed_sdk {
    by_pair cursor() const;
    std::vector<dated> fetch(const std::pair<int, int>&);
};
struct confused_sdk {
    by_pair cursor() const;
    std::vector<dated> fetch(const position&);
};
struct rowless_sdk {
    int fetch(const position&);
};
static_assert(page_source<sdk> && page_source<typed_sdk> && page_source<std::reference_wrapper<typed_sdk>>);
static_assert(!page_source<confused_sdk> && !page_source<rowless_sdk> && !page_source<const sdk*>);
static_assert(page_function<typed_sdk, std::pair<int, int>> && !page_function<typed_sdk>);
static_assert(!page_source<api> && !page_source<std::vector<int>> && !page_source<row_view<>>);
static_assert(!safe_pairing<http_source, server_mark>, "it may have a policy already");
static_assert(safe_pairing<dated_list, newest_seen> && safe_pairing<numbered_list, highest_seen>);
static_assert(!safe_pairing<dated_list, highest_seen> && !safe_pairing<numbered_list, newest_seen>);
static_assert(safe_pairing<list_of<by_page>, server_mark> && !safe_pairing<list_of<by_page>, newest_seen>);
static_assert(safe_pairing<list_of<by_durable_token>, durable_cursor>);
static_assert(!safe_pairing<list_of<by_token>, durable_cursor> && !safe_pairing<dated_list, durable_cursor>);

// HTTP

static_assert(transport<testing::script> && transport<testing::server> && transport<any_transport>);
static_assert(transport<response (*)(const request&)> && transport<void (*)(const request&, response&)>);
static_assert(!transport<std::string (*)(const request&)> && !transport<response (*)(std::string)>);

struct pauseless_budget {
    permit acquire(instant, duration);
    void release(std::uint64_t, instant, const headers&);
};
struct own_budget : pauseless_budget {
    void pause(instant, duration);
};
static_assert(request_budget<own_budget> && !request_budget<pauseless_budget>);

#ifdef WITH_ASIO
static_assert(async_transport<asio::awaitable<response> (*)(const request&)>);
static_assert(!async_transport<response (*)(const request&)>);
static_assert(!async_transport<asio::awaitable<std::string> (*)(const request&)>);
static_assert(batch_handler<void (*)(const batch<>&)> && batch_handler<asio::awaitable<void> (*)(batch<>&)>);
static_assert(!batch_handler<void (*)(const row&)>);
static_assert(!batch_handler<bool (*)(batch<>&)> && !batch_handler<asio::awaitable<bool> (*)(batch<>&)>,
              "a failure that is returned would pass for success");
#endif

// Stores

struct own_store {
    std::optional<checkpoint> load(const stream_id&);
    void commit(const batch<dated>&, const std::optional<checkpoint>&);
};
struct turn_taker : own_store {
    bool claim_turn(const stream_id&, duration);
};
struct bool_store {
    std::optional<checkpoint> load(const stream_id&);
    bool commit(const batch<dated>&, const std::optional<checkpoint>&);
};
using file_store = checkpoint_file<void (*)(const batch<>&)>;

static_assert(store<memory_store<>> && store<file_store> && store<own_store, dated>);
static_assert(!store<own_store> && !store<file_store, dated> && !store<const memory_store<>>);
static_assert(!store<bool_store, dated>, "a failure that is returned would pass for success");
static_assert(leasing_store<memory_store<>> && leasing_store<file_store> && !leasing_store<own_store>);
static_assert(auditable_store<memory_store<dated>, dated> && !auditable_store<file_store>);
static_assert(tree_store<memory_store<>> && !tree_store<file_store>);
static_assert(turn_taking_store<turn_taker> && !turn_taking_store<own_store>);

// Ranges

template <class Range, class Reference>
constexpr bool is_lazy_view =
    std::ranges::view<Range> && std::ranges::input_range<Range> && !std::ranges::forward_range<Range> &&
    !std::ranges::borrowed_range<Range> && std::same_as<std::ranges::range_reference_t<Range>, Reference>;

template <class Adaptor>
using piped = decltype(declval<row_view<>&>() | declval<Adaptor>());

static_assert(is_lazy_view<row_view<>, const row&> && is_lazy_view<row_view<unique>, unique&>);
static_assert(is_lazy_view<page_view<>, std::span<const row>>);
static_assert(is_lazy_view<batch_view<>, batch<>&>);
static_assert(is_lazy_view<piped<decltype(dedupe)>, const row&>);
static_assert(is_lazy_view<piped<decltype(limit(1))>, const row&>);
static_assert(is_lazy_view<piped<decltype(prefetch())>, const row&>);
static_assert(is_lazy_view<piped<decltype(as(mapping{member("/id", &only_key::key)}))>, only_key>);
static_assert(is_lazy_view<mapped_view<only_key>, only_key>);
static_assert(is_lazy_view<piped<decltype(as_results)>, result<const row&>&>);
static_assert(is_lazy_view<piped<decltype(std::views::filter(declval<bool (*)(const row&)>()))>, const row&>);
static_assert(is_lazy_view<decltype(children(declval<row_view<>>(), declval<http_source (*)(const row&)>())),
                           const row&>);

} // namespace concepts_test
