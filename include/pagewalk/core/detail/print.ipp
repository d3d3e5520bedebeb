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

} // namespace pagewalk
