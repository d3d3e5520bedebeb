#pragma once

// The part of a function source's walk that is the same for every function.

#include <pagewalk/source/any_source.hpp>

#include <functional>
#include <memory>

namespace pagewalk::detail {

class function_walk {
public:
    PAGEWALK_DECL function_walk(std::shared_ptr<const walk_plan> plan, walk_request&& wanted);
    function_walk(const function_walk&) = delete;
    function_walk& operator=(const function_walk&) = delete;
    PAGEWALK_DECL ~function_walk();

    /// Has `fetch` put pages into `page`, until one is to be handed over.
    PAGEWALK_DECL void next(batch_state& page,
                            const std::function<void(const position&, const options&)>& fetch);

private:
    struct state;

    std::unique_ptr<state> state_;
};

} // namespace pagewalk::detail

#if PAGEWALK_DEFINITIONS
#include <pagewalk/source/detail/function_walk.ipp>
#endif
