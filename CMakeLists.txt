# For FetchContent and add_subdirectory, and to install without Meson. The tests and the mirror program are built by
# Meson only.
cmake_minimum_required(VERSION 3.16...3.25)

file(STRINGS meson.build version REGEX "^project\\(")
string(REGEX REPLACE ".* version: '([0-9.]+)'.*" "\\1" version "${version}")
project(pagewalk VERSION ${version} LANGUAGES CXX)

if(NOT TARGET simdjson::simdjson AND NOT TARGET simdjson)
  # With a version, simdjson would accept only that minor release.
  find_package(simdjson QUIET)
  if(NOT simdjson_FOUND)
    message(STATUS "pagewalk: simdjson is not installed, so it is fetched")
    include(FetchContent)
    FetchContent_Declare(simdjson GIT_REPOSITORY https://github.com/simdjson/simdjson.git GIT_TAG v4.6.11 GIT_SHALLOW ON)
    FetchContent_MakeAvailable(simdjson)
  elseif(simdjson_VERSION VERSION_LESS 3.0.1)
    message(FATAL_ERROR "pagewalk needs simdjson 3.0.1 or later, and found ${simdjson_VERSION} in ${simdjson_DIR}. "
                        "With -DCMAKE_DISABLE_FIND_PACKAGE_simdjson=ON it fetches one.")
  endif()
endif()
find_package(Threads REQUIRED)

set(_pagewalk_scope GLOBAL)
include(include/pagewalk-targets.cmake)
_pagewalk_add_targets("${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src/pagewalk.cpp")
foreach(name IN LISTS PAGEWALK_COMPONENTS)
  _pagewalk_add_component(${name} problem)
  if(problem)
    message(FATAL_ERROR "${problem}")
  endif()
endforeach()

# A project that embeds the headers has no use for them in its own installation.
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(GNUInstallDirs)
  set(include_dir "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  set(cmake_dir "${CMAKE_INSTALL_FULL_DATADIR}/cmake/pagewalk")
  foreach(name pagewalk-config.cmake pagewalk-config-version.cmake)
    configure_file(include/${name}.in ${name} @ONLY)
  endforeach()
  install(DIRECTORY include/pagewalk TYPE INCLUDE)
  install(FILES "${PROJECT_BINARY_DIR}/pagewalk-config.cmake" "${PROJECT_BINARY_DIR}/pagewalk-config-version.cmake"
                include/pagewalk-targets.cmake src/pagewalk.cpp
          DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/pagewalk")
endif()
