#pragma once

#include <pagewalk/core/cancellation.hpp>

#include <span>

namespace mirror {

// Each takes the words after its verb, and returns the exit status.
int sync(std::span<char* const> words, const pagewalk::cancellation& stop);
int reconcile(std::span<char* const> words, const pagewalk::cancellation& stop);
int list(std::span<char* const> words, const pagewalk::cancellation& stop);
int check(std::span<char* const> words, const pagewalk::cancellation& stop);
int describe(std::span<char* const> words, const pagewalk::cancellation& stop);
int streams(std::span<char* const> words, const pagewalk::cancellation& stop);
int drop(std::span<char* const> words, const pagewalk::cancellation& stop);
int rename(std::span<char* const> words, const pagewalk::cancellation& stop);

} // namespace mirror
