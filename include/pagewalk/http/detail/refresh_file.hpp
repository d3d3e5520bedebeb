#pragma once

#include <pagewalk/core/cancellation.hpp>
#include <pagewalk/core/detail/files.hpp>
#include <pagewalk/core/detail/native_path.hpp>
#include <pagewalk/http/request.hpp>
#include <pagewalk/http/secret.hpp>

#include <chrono>
#include <filesystem>
#include <string>
#include <utility>

namespace pagewalk::detail {

/// The file of a refresh token that may work only once. One holder at a time spends it.
class refresh_file {
public:
    explicit refresh_file(std::string path) : given_(std::move(path)) {}

    /// Waits for other processes, and returns the token. It has been written back, which shows that its
    /// successor can be.
    std::string take(const request& needing, lease& held) {
        // A link stays a link, and all names of the file share one lock.
        std::error_code problem;
        const std::u8string real = std::filesystem::canonical(native_path(given_), problem).u8string();
        path_ = problem ? given_ : std::string(real.begin(), real.end());
        try {
            constexpr duration pause = std::chrono::milliseconds(20);
            for (duration waited{}; !(held = try_lock_file(path_ + ".lock")); waited += pause) {
                if (needing.cancel.wait_for(pause))
                    stop_if(needing.cancel);
                if (waited > needing.timeout)
                    throw error({.kind = error_kind::conflict,
                                 .cause = cat({"another process holds the refresh token in ", path_}),
                                 .transient = true});
            }
            std::string token = unsaved_.empty() ? read_secret_file(path_) : unsaved_;
            write(token);
            return token;
        } catch (const error& caught) {
            if (caught.kind() != error_kind::store)
                throw;
            fail(error_kind::bad_setting,
                 {"the refresh token was not used, since one that replaces it would have nowhere to go "
                  "(set `reusable` if none does): ",
                  caught.what()});
        }
    }

    /// If it fails, the token is kept for the next `take`.
    void replace(std::string token) {
        unsaved_ = std::move(token);
        try {
            write(unsaved_);
        } catch (const error& caught) {
            throw error({.kind = error_kind::store,
                         .cause = cat({"the new refresh token could not be saved: ", caught.what()}),
                         .transient = true});
        }
    }

private:
    void write(const std::string& token) {
        replace_file(path_, token + '\n', true);
        unsaved_.clear();
    }

    std::string given_;
    std::string path_;
    std::string unsaved_;
};

} // namespace pagewalk::detail
