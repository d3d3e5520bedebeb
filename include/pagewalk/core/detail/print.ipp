// Defines what core/print.hpp declares.

namespace pagewalk {

std::string to_string(const report& done) {
    return detail::cat({"rows ",
                        done.rows,
                        ", written ",
                        done.written,
                        ", removed ",
                        done.removed,
                        ", duplicates ",
                        done.duplicates,
                        ", set aside ",
                        done.set_aside,
                        ", requests ",
                        done.requests,
                        ", retries ",
                        done.retries,
                        ", waited ",
                        done.waited.count() / 1000,
                        " ms; ",
                        to_string(done.completeness),
                        done.reason.empty() ? "" : ": ",
                        done.reason});
}

std::string detail::event_line(const event& what) {
    std::string line(to_string(what.kind));
    if (!what.text.empty()) // A trace has several lines, which are printable already.
        line += cat(
            {": ", what.kind == event_kind::trace ? std::string(what.text) : pagewalk::printable(what.text)});
    if (what.delay > duration::zero())
        line += cat({" (", what.delay.count() / 1000, " ms)"});
    if (what.kind == event_kind::page)
        line += cat({" (rows so far: ", what.report.rows, ")"});
    return line;
}

} // namespace pagewalk
