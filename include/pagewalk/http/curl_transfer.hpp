#pragma once

#include <pagewalk/http/detail/gzip_end.hpp>
#include <pagewalk/http/request.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include <curl/curl.h>

namespace pagewalk {

struct curl_settings {
    duration connect_timeout = std::chrono::seconds(15);
    std::string ca_file{}; ///< Trust these certificates instead of the system's. Peers are always verified.
    /// Called with the handle before each request, for any other libcurl option, such as a proxy.
    std::function<void(CURL*)> configure{};
};

/// One libcurl easy handle, for running requests on your own multi handle: `start`, add `handle()`, and
/// when curl reports it done, remove it and `finish`. It can then be started again.
class curl_transfer {
public:
    curl_transfer() : curl_transfer(curl_settings()) {}
    explicit curl_transfer(curl_settings settings) : settings_(std::move(settings)), easy_(curl_easy_init()) {
        if (!easy_)
            detail::fail(error_kind::transport, {"libcurl could not start"});
    }
    // The handle points at this object.
    curl_transfer(const curl_transfer&) = delete;
    curl_transfer& operator=(const curl_transfer&) = delete;
    ~curl_transfer() = default;

    [[nodiscard]] CURL* handle() const { return easy_.get(); }

    /// Both must stay alive and in place until `finish`.
    void start(const request& question, response& answer) {
        request_ = &question;
        response_ = &answer;
        answer.headers.clear();
        answer.body.clear();
        header_bytes_ = 0;
        header_ended_ = false;
        sent_ = false;
        unfolded_.clear();
        failure_ = nullptr;
        message_.front() = '\0';

        curl_easy_reset(handle());
        set(CURLOPT_URL, question.url.c_str());
        set(CURLOPT_PROTOCOLS_STR, "http,https");
        // Only where it matters, since libcurl makes no AWS signature under it.
        set(CURLOPT_PATH_AS_IS, has_dot_segment(question.url) ? 1L : 0L);
        set(CURLOPT_NOSIGNAL, 1L);
#if LIBCURL_VERSION_NUM >= 0x075700
        set(CURLOPT_QUICK_EXIT, 1L); // A name lookup that is given up is left to end by itself.
#endif
        set(CURLOPT_TCP_KEEPALIVE, 1L);
        set(CURLOPT_ACCEPT_ENCODING, question.open_ended ? "gzip" : "");
        set(CURLOPT_TIMEOUT_MS, milliseconds(question.timeout));
        set(CURLOPT_CONNECTTIMEOUT_MS, milliseconds(settings_.connect_timeout));
        // A kept connection may die at any moment, which would leave such a request in doubt.
        set(CURLOPT_FRESH_CONNECT, question.replayable ? 0L : 1L);
        set(CURLOPT_PREREQFUNCTION, &before_sending);
        set(CURLOPT_PREREQDATA, this);
        set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
        set(CURLOPT_ERRORBUFFER, message_.data());
        set(CURLOPT_HEADERFUNCTION, &receive<&curl_transfer::take_header>);
        set(CURLOPT_HEADERDATA, this);
        set(CURLOPT_WRITEFUNCTION, &receive<&curl_transfer::take_body>);
        set(CURLOPT_WRITEDATA, this);
        if (question.open_ended) { // No other callback is shown the body before it is decompressed.
            set(CURLOPT_DEBUGFUNCTION, &overhear);
            set(CURLOPT_DEBUGDATA, this);
            set(CURLOPT_VERBOSE, 1L);
        }
        if (!settings_.ca_file.empty()) {
            set(CURLOPT_CAINFO, settings_.ca_file.c_str());
            set(CURLOPT_CAPATH, nullptr);
        }
        if (question.method != "GET" || !question.body.empty()) {
            set(CURLOPT_POSTFIELDS, question.body.data());
            set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(question.body.size()));
            set(CURLOPT_CUSTOMREQUEST, question.method.c_str());
        }
        lines_.reset();
        for (const name_value& line : question.headers)
            add_line(detail::cat({line.name, line.value.empty() ? ";" : ": ", line.value}));
        if (!question.body.empty() && !question.headers.find("Expect"))
            add_line("Expect:"); // libcurl's own would make it send the request again after a 417.
        set(CURLOPT_HTTPHEADER, lines_.get());
        if (settings_.configure)
            settings_.configure(handle());
    }

    /// Completes the response, or throws what a `transport` throws.
    void finish(CURLcode result) {
        if (failure_)
            std::rethrow_exception(failure_);
        if (result == CURLE_ABORTED_BY_CALLBACK && sent_)
            throw error({.kind = error_kind::transport,
                         .cause = "the server dropped the request without a reply",
                         .transient = true});
        // Newer versions have a code of their own for it, 100.
        if (header_bytes_ > 0 && !header_ended_ &&
            (result == CURLE_OUT_OF_MEMORY || static_cast<int>(result) == 100))
            detail::fail(error_kind::limit, {"a line of the reply's header is longer than libcurl's ",
                                             CURL_MAX_HTTP_HEADER, " bytes"});
        if (result == CURLE_OK && !header_ended_)
            throw error({.kind = error_kind::transport,
                         .cause = "the reply ends inside its header",
                         .transient = true});
        if (result != CURLE_OK) {
            throw error(
                {.kind = error_kind::transport,
                 .cause = detail::cat(
                     {message_.front() != '\0' ? message_.data() : curl_easy_strerror(result),
                      result == CURLE_OPERATION_TIMEDOUT ? " (`limits.timeout`, or `connect_timeout`)" : ""}),
                 .transient = is_transient(result)});
        }
        long status = 0;
        curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
        response_->status = static_cast<int>(status);
        if (request_->open_ended && status / 100 == 2)
            require_whole_stream();
    }

private:
    struct cleanup {
        void operator()(CURL* easy) const { curl_easy_cleanup(easy); }
        void operator()(curl_slist* list) const { curl_slist_free_all(list); }
    };

    static long milliseconds(duration time) {
        // Zero would mean no limit.
        return std::max<long>(1, std::chrono::ceil<std::chrono::milliseconds>(time).count());
    }

    static bool has_dot_segment(std::string_view url) {
        for (std::string_view rest = url.substr(0, url.find_first_of("?#")); !rest.empty();) {
            const std::string segment = detail::percent_decoded(detail::take_until(rest, '/'));
            if (segment == "." || segment == "..")
                return true;
        }
        return false;
    }

    static bool is_transient(CURLcode result) {
        switch (result) {
        case CURLE_COULDNT_RESOLVE_PROXY:
        case CURLE_COULDNT_RESOLVE_HOST:
        case CURLE_COULDNT_CONNECT:
        case CURLE_WEIRD_SERVER_REPLY:
        case CURLE_PARTIAL_FILE:
        case CURLE_OPERATION_TIMEDOUT:
        case CURLE_SSL_CONNECT_ERROR:
        case CURLE_GOT_NOTHING:
        case CURLE_SEND_ERROR:
        case CURLE_RECV_ERROR:
        case CURLE_BAD_CONTENT_ENCODING:
        case CURLE_HTTP2:
        case CURLE_HTTP2_STREAM: return true;
        default: return false;
        }
    }

    template <class Value>
    void set(CURLoption option, Value value) {
        if (const CURLcode result = curl_easy_setopt(handle(), option, value); result != CURLE_OK)
            detail::fail(error_kind::transport, {"libcurl refused a setting: ", curl_easy_strerror(result)});
    }

    void add_line(const std::string& line) {
        curl_slist* longer = curl_slist_append(lines_.get(), line.c_str());
        if (longer == nullptr)
            throw std::bad_alloc();
        if (!lines_)
            lines_.reset(longer);
    }

    /// When a connection that is kept or shared dies before the reply, libcurl sends the request again,
    /// unasked. The server may have acted on the first, and a quota must count the second, so the repeat is
    /// left to the caller. After a reply, the next request is one that `configure` has asked for.
    static int before_sending(void* object, char* /*peer*/, char* /*local*/, int /*peer's port*/,
                              int /*local port*/) noexcept {
        const bool is_repeat = std::exchange(static_cast<curl_transfer*>(object)->sent_, true);
        return is_repeat ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
    }

    static int overhear(CURL* /*handle*/, curl_infotype what, char* data, std::size_t size,
                        void* object) noexcept {
        auto& self = *static_cast<curl_transfer*>(object);
        if (what == CURLINFO_DATA_IN)
            self.gzip_.take({data, size}, self.chunked_);
        return 0;
    }

    void require_whole_stream() const {
        const std::string coding = detail::lowered(response_->headers.find("Content-Encoding").value_or(""));
        if (!gzip_.saw_any() || coding.empty() || coding == "identity" || coding == "none")
            return;
        if (coding != "gzip" && coding != "x-gzip")
            detail::fail(error_kind::transport, {"the reply is compressed with ", detail::excerpt(coding),
                                                 ", in which a cut could not be seen; gzip was asked for"});
        if (!gzip_.is_whole(response_->body.size()))
            throw error({.kind = error_kind::transport,
                         .cause = "the reply's gzip stream stops before its end",
                         .transient = true});
    }

    /// An exception must not pass through libcurl, so it waits for `finish`.
    template <void (curl_transfer::*Take)(std::string_view)>
    static std::size_t receive(char* data, std::size_t /*always 1*/, std::size_t size,
                               void* object) noexcept {
        auto& self = *static_cast<curl_transfer*>(object);
        try {
            detail::stop_if(self.request_->cancel);
            (self.*Take)({data, size});
            return size;
        } catch (...) {
            self.failure_ = std::current_exception();
            return size + 1;
        }
    }

    void take_header(std::string_view line) {
        sent_ = false;
        header_bytes_ += line.size();
        if (header_bytes_ > request_->max_header_bytes)
            detail::fail_too_large("header", request_->max_header_bytes);
        if (line.starts_with(' ') || line.starts_with('\t')) {
            unfolded_.append(" ").append(detail::trimmed(line));
            return;
        }
        if (std::string_view value = unfolded_; value.find(':') != std::string_view::npos) {
            const std::string_view name = detail::take_until(value, ':');
            response_->headers.add(name, detail::trimmed(value));
            if (detail::equal_ignoring_case(name, "Transfer-Encoding"))
                chunked_ = detail::lowered(value).find("chunked") != std::string::npos;
        }
        unfolded_ = detail::trimmed(line);
        header_ended_ = header_ended_ || unfolded_.empty();
        if (line.starts_with("HTTP/")) {
            response_->headers.clear(); // What came before was an interim reply.
            unfolded_.clear();
            header_ended_ = chunked_ = false;
            gzip_ = {};
        } else if (header_ended_ && !unfolded_.empty()) {
            take_header("\n"); // A trailer, which no empty line follows.
        }
    }

    void take_body(std::string_view bytes) {
        if (response_->body.size() + bytes.size() > request_->max_body_bytes)
            detail::fail_too_large("body", request_->max_body_bytes);
        response_->body.append(bytes);
    }

    curl_settings settings_;
    std::array<char, CURL_ERROR_SIZE> message_{};
    std::unique_ptr<curl_slist, cleanup> lines_;
    std::unique_ptr<CURL, cleanup> easy_;
    const request* request_ = nullptr;
    response* response_ = nullptr;
    std::size_t header_bytes_ = 0;
    bool header_ended_ = false;
    bool sent_ = false;    // And no reply has begun.
    std::string unfolded_; // The last header line, which the next may continue.
    bool chunked_ = false;
    detail::gzip_end gzip_;
    std::exception_ptr failure_;
};

} // namespace pagewalk
