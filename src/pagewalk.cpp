// The one file of the compiled mode, as Meson and CMake build it.
#include <pagewalk/src.hpp>
