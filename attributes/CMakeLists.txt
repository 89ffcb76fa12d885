add_library(reach_format STATIC format/envelope.cpp format/kernel.cpp format/module.cpp)
target_include_directories(reach_format PUBLIC . include)
reach_library_defaults(reach_format)

set(Reach_LANGUAGES_DIR ${CMAKE_CURRENT_SOURCE_DIR}/languages CACHE INTERNAL "As find_package(Reach) sets it")
