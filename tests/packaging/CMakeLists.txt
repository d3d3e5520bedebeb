# WAY is find_package, FetchContent or add_subdirectory. The last two take the repository in SOURCE.
cmake_minimum_required(VERSION 3.16)
project(consumer CXX)

if(OWN_SIMDJSON)
  add_subdirectory(simdjson)
endif()

if(WAY STREQUAL FetchContent)
  include(FetchContent)
  set(PAGEWALK_COMPONENTS curl sqlite)
  FetchContent_Declare(pagewalk GIT_REPOSITORY "file://${SOURCE}" GIT_TAG snapshot)
  FetchContent_MakeAvailable(pagewalk)
elseif(WAY STREQUAL add_subdirectory)
  list(APPEND PAGEWALK_COMPONENTS curl sqlite)
  add_subdirectory("${SOURCE}" _deps/pagewalk-build)
else()
  find_package(pagewalk 99 QUIET)
  if(pagewalk_FOUND)
    message(FATAL_ERROR "pagewalk ${pagewalk_VERSION} was taken for version 99")
  endif()
  # As users of the first release wrote it.
  find_package(pagewalk 0.1 REQUIRED)
  find_package(pagewalk REQUIRED COMPONENTS curl sqlite OPTIONAL_COMPONENTS unheard_of)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE pagewalk::pagewalk)

add_executable(compiled_consumer consumer.cpp)
target_link_libraries(compiled_consumer PRIVATE pagewalk::compiled)
target_compile_options(pagewalk_compiled PUBLIC -fno-rtti)

add_executable(components components.cpp)
target_link_libraries(components PRIVATE pagewalk::curl pagewalk::sqlite)
