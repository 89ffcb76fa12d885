add_library(reach_format STATIC format/envelope.cpp format/kernel.cpp format/module.cpp)
target_include_directories(reach_format PUBLIC . include)
reach_library_defaults(reach_format)
