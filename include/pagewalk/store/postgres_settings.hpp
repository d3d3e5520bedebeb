#pragma once

#include <pagewalk/core/cancellation.hpp>

#include <chrono>
#include <string>

namespace pagewalk {

struct postgres_settings {
    /// Holds the tables, and is made if it is missing. By default the connection's search path decides.
    std::string schema{};
    /// How long a worker may be paused or cut off before its session is ended, which frees its streams, and
    /// how long the server may be silent before a call fails. A thread keeps the session of a running worker
    /// alive, however long it waits for an API.
    duration takeover_after = std::chrono::seconds(30);
    /// Ends the waits of connecting and of your own calls. Those of a sync also heed its `options::cancel`.
    cancellation cancel{};
};

} // namespace pagewalk
