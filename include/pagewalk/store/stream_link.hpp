#pragma once

#include <pagewalk/core/checkpoint.hpp>
#include <pagewalk/core/instant.hpp>

#include <string>

namespace pagewalk {

/// Says which list of a `tree` a stream belongs to, and whose child it is.
struct stream_link {
    stream_id parent{};       ///< Empty for a list at the top.
    std::string parent_key{}; ///< Of the parent's row. At the top it stands for the API and scope.
    std::string list{};
    std::string variables{}; ///< Tells the list's streams under one parent apart.
    stream_id stream{};
};

/// How a stream's latest sync or reconcile went.
struct stream_run {
    instant began{};
    duration took{};
    /// `done`, `absent`, `failed`, or `stopped` if only a person can mend the failure.
    std::string outcome{};
    std::string problem{}; ///< The error, or why the walk is unproven.
};

} // namespace pagewalk
