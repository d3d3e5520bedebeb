// Defines what json/convert.hpp declares.

#include <exception>
#include <new>

namespace pagewalk::detail {

std::string located_value::row_name() const {
    const row_id& id = origin.page.ids[origin.index];
    if (id.key.empty()) // A row that was copied has lost its place.
        return origin.page.ids.size() > 1 ? cat({"row ", origin.index + 1, " of its page: "}) : "";
    const char* kind = id.change == change::removal ? ", a tombstone" : ", a patch";
    return cat({"row \"", excerpt(id.key), "\"", id.change == change::upsert ? "" : kind, ": "});
}

error located_value::fault(std::string_view problem) const {
    return error({.kind = error_kind::bad_row,
                  .cause = cat({row_name(), problem}),
                  .path = place.to_string(),
                  .row_key = std::string(origin.page.ids[origin.index].key)});
}

void located_value::refuse(std::string_view problem) const {
    throw fault(problem);
}

void located_value::expected(std::string_view what) const {
    refuse(cat({"expected ", what, ", found ", is_number(text) ? excerpt(text) : type_name(text)}));
}

void located_value::rethrow_as_bad_row() const {
    std::string problem;
    try {
        throw;
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const error& caught) {
        if (caught.kind() != error_kind::bad_row)
            throw;
        problem = caught.what();
    } catch (const std::exception& caught) {
        problem = caught.what();
    }
    std::throw_with_nested(fault(cat({"the converter refused the value: ", excerpt(problem, 200)})));
}

void located_value::read(std::chrono::year_month_day& out) const {
    const auto midnight = try_instant(cat({string(), "T00:00:00Z"}));
    if (!midnight)
        expected("a date such as 2031-02-28");
    out = std::chrono::floor<std::chrono::days>(midnight->whole_seconds());
}

instant located_value::time(const time_format& format) const {
    const bool is_plain = format.unit == time_unit::rfc3339 && format.pattern.empty();
    if (is_number(text) && is_plain)
        expected("a string (for an epoch number, use epoch_time or give `member` a time_format)");
    if (!is_number(text) && !text.starts_with('"'))
        expected(format.unit == time_unit::rfc3339 ? "a string" : "a number");
    const std::string_view given = is_number(text) ? text : string();
    instant out;
    if (read_time(given, format, out) != time_fault::none &&
        read_rfc3339(given, std::nullopt, out) != time_fault::none)
        refuse(cat({describe_time(given, format),
                    is_plain ? " (give `member` a time_format, or read it as text for parse_instant)" : ""}));
    return out;
}

void variant_choice::note(const error_details& misfit) {
    const std::string_view cause =
        std::string_view(misfit.cause)
            .substr(misfit.cause.starts_with(value_->row_name()) ? value_->row_name().size() : 0);
    const bool is_deeper = misfit.path != value_->place.to_string();
    misfits_ +=
        cat({misfits_.empty() ? "" : "; ", cause, is_deeper ? " at " : "", is_deeper ? misfit.path : ""});
}

void variant_choice::finish() const {
    if (!best_)
        value_->refuse(cat({"no alternative of the variant fits (", excerpt(misfits_, 400), ")"}));
    if (tied_)
        value_->refuse("two structs of the variant fit equally well; give each a member that tells them "
                       "apart, such as an enum with one name");
}

} // namespace pagewalk::detail
