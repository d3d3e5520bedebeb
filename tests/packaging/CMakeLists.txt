cmake_minimum_required(VERSION 3.16)
project(consumer CXX)

find_package(pagewalk 99 QUIET)
if(pagewalk_FOUND)
  message(FATAL_ERROR "pagewalk ${pagewalk_VERSION} was taken for version 99")
endif()

# As users of the first release wrote it.
find_package(pagewalk 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE pagewalk::pagewalk)

add_executable(compiled_consumer consumer.cpp)
target_link_libraries(compiled_consumer PRIVATE pagewalk::compiled)
target_compile_options(pagewalk_compiled PUBLIC -fno-rtti)
