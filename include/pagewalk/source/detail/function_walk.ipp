// Defines what function_walk.hpp declares.

#include <pagewalk/source/detail/walk_engine.hpp>

#include <utility>

namespace pagewalk::detail {

struct function_walk::state {
    state(std::shared_ptr<const walk_plan> given, walk_request&& request)
        : plan(std::move(given)), wanted(std::move(request)), engine(*plan, wanted, 1) {}

    std::shared_ptr<const walk_plan> plan;
    walk_request wanted;
    walk_engine engine;
};

function_walk::function_walk(std::shared_ptr<const walk_plan> plan, walk_request&& wanted)
    : state_(std::make_unique<state>(std::move(plan), std::move(wanted))) {}

function_walk::~function_walk() = default;

void function_walk::next(batch_state& page,
                         const std::function<void(const position&, const options&)>& fetch) {
    walk_engine& engine = state_->engine;
    const options& settings = state_->wanted.options;
    try {
        for (bool handed = false; !handed;) {
            const page_call call = engine.calls().front();
            stop_if(settings.cancel);
            ++engine.counts().requests;
            notify(settings, {.kind = event_kind::request, .report = engine.counts()});
            fetch(*call.at, settings);
            handed = engine.take(call.ticket, page);
        }
    } catch (error& caught) {
        attach_report(caught, engine.counts());
        throw;
    }
}

} // namespace pagewalk::detail
