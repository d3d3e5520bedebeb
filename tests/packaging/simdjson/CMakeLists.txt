# Stands for a simdjson that is built with the project, or fetched. It is the system's, with a macro to know it by.
add_library(simdjson INTERFACE)
target_link_libraries(simdjson INTERFACE -lsimdjson)
target_compile_definitions(simdjson INTERFACE OWN_SIMDJSON)
