#pragma once

#include <pagewalk/core/report.hpp>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <libpq-fe.h>

// Values in PostgreSQL's binary form, which needs no escaping.
namespace pagewalk::detail {

inline void append_big_endian(std::string& out, std::uint64_t value, unsigned bytes) {
    while (bytes-- > 0)
        out += static_cast<char>(value >> (8 * bytes));
}

/// A parameter of a statement.
struct postgres_value {
    static constexpr Oid bytea = 17;
    static constexpr Oid bigint = 20;
    static constexpr Oid text = 25;

    postgres_value(std::int64_t number) : type(bigint) {
        append_big_endian(bytes, static_cast<std::uint64_t>(number), 8);
    }
    postgres_value(duration time) : postgres_value(time.count()) {} ///< In microseconds.
    postgres_value(std::string_view given) : type(text), bytes(given) {}

    Oid type;
    std::string bytes;
};

/// An array of `bytea`, `bigint` or `text`.
class postgres_array : public postgres_value {
public:
    explicit postgres_array(Oid element = text) : postgres_value(std::string_view()) {
        type = 1009;
        if (element != text)
            type = element == bytea ? 1001 : 1016;
        // Dimensions, whether there may be nulls, the element's type, the length, the first index.
        for (const Oid word : {1U, 1U, element, 0U, 1U})
            append_big_endian(bytes, word, 4);
    }

    void add(std::optional<std::string_view> element) {
        append_big_endian(bytes, element ? element->size() : UINT32_MAX, 4);
        bytes += element.value_or("");
        ++size_;
        for (unsigned i = 0; i < 4; ++i)
            bytes[15 - i] = static_cast<char>(size_ >> (8 * i));
    }
    void add(std::int64_t number) { add(postgres_value(number).bytes); }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }

private:
    std::uint32_t size_ = 0;
};

/// Rows for a binary `COPY`.
class postgres_tuples {
public:
    void add(std::initializer_list<std::optional<std::string_view>> columns) {
        append_big_endian(bytes_, columns.size(), 2);
        for (const std::optional<std::string_view>& each : columns) {
            append_big_endian(bytes_, each ? each->size() : UINT32_MAX, 4);
            bytes_ += each.value_or("");
        }
    }

    [[nodiscard]] std::string_view bytes() const { return bytes_; }

private:
    std::string bytes_{"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", 19}; // The signature, no flags and no extension.
};

/// The rows that a statement gave.
class postgres_result {
public:
    explicit postgres_result(PGresult* rows) : rows_(rows, PQclear) {}

    [[nodiscard]] const PGresult* handle() const { return rows_.get(); }
    [[nodiscard]] int size() const { return PQntuples(handle()); }
    [[nodiscard]] bool empty() const { return size() == 0; }

    /// A `text`, `json` or `bytea`, valid as long as the result.
    [[nodiscard]] std::string_view text(int row, int column) const {
        return {PQgetvalue(handle(), row, column),
                static_cast<std::size_t>(PQgetlength(handle(), row, column))};
    }

    [[nodiscard]] std::optional<std::string> text_or_null(int row, int column) const {
        if (PQgetisnull(handle(), row, column) != 0)
            return std::nullopt;
        return std::string(text(row, column));
    }

    /// A `bigint`, or a narrower integer that is not negative.
    [[nodiscard]] std::int64_t number(int row, int column) const {
        std::uint64_t value = 0;
        for (const char byte : text(row, column))
            value = (value << 8U) | static_cast<unsigned char>(byte);
        return static_cast<std::int64_t>(value);
    }

private:
    std::unique_ptr<PGresult, void (*)(PGresult*)> rows_;
};

} // namespace pagewalk::detail
