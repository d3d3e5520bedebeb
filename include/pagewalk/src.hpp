#pragma once

// The compiled mode. Define PAGEWALK_SEPARATE_COMPILATION for every file of a program, and include this
// header in one of them, before any other of pagewalk's. Only that file needs simdjson.h.

#ifndef PAGEWALK_SEPARATE_COMPILATION
#error "<pagewalk/src.hpp> is for the compiled mode: define PAGEWALK_SEPARATE_COMPILATION for every file"
#endif
#ifdef PAGEWALK_DECL
#error "include <pagewalk/src.hpp> before any other header of pagewalk's"
#endif
#define PAGEWALK_SOURCE

// Between them, these include every `.ipp` file.
#include <pagewalk/describe/draft.hpp>
#include <pagewalk/pagewalk.hpp>
#include <pagewalk/send/send.hpp>
#include <pagewalk/testing/make.hpp>
#include <pagewalk/testing/server.hpp>
