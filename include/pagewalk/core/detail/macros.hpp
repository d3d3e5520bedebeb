#pragma once

// All that depends on the compiler or the build mode.

#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) < 202002L
#error "pagewalk needs C++20: compile with -std=c++20 or later"
#endif

// Heavy functions are declared with PAGEWALK_DECL and defined in an `.ipp` file, which their header includes
// `#if PAGEWALK_DEFINITIONS`: everywhere by default, and only under <pagewalk/src.hpp> in the compiled mode.
// The definition does not repeat the macro. The `.ipp` of a public header is in the detail/ beside it.
#ifndef PAGEWALK_SEPARATE_COMPILATION
#define PAGEWALK_DECL inline
#define PAGEWALK_DEFINITIONS 1
#elif defined(PAGEWALK_SOURCE)
#define PAGEWALK_DECL
#define PAGEWALK_DEFINITIONS 1
#else
#define PAGEWALK_DECL
#define PAGEWALK_DEFINITIONS 0
#endif

#if defined(__GNUC__) || defined(__clang__)
#define PAGEWALK_NOINLINE [[gnu::noinline]]
#define PAGEWALK_COLD [[gnu::cold, gnu::noinline]]
#define PAGEWALK_ALWAYS_INLINE [[gnu::always_inline]]
#define PAGEWALK_INLINE_LAMBDA __attribute__((always_inline))
#define PAGEWALK_FLATTEN [[gnu::flatten]]
#define PAGEWALK_UNROLL _Pragma("GCC unroll 8")
#define PAGEWALK_PREFETCH(address) __builtin_prefetch(address)
#else
#define PAGEWALK_NOINLINE
#define PAGEWALK_COLD
#define PAGEWALK_ALWAYS_INLINE
#define PAGEWALK_INLINE_LAMBDA
#define PAGEWALK_FLATTEN
#define PAGEWALK_UNROLL
#define PAGEWALK_PREFETCH(address) static_cast<void>(address)
#endif

#if defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define PAGEWALK_SSE2
#elif defined(__aarch64__) || defined(_M_ARM64)
#define PAGEWALK_NEON
#endif

// <windows.h> makes macros of these two names, which would break `instant::min()` and the standard library.
#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#undef min
#undef max
#endif
