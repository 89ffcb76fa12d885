cmake_minimum_required(VERSION 3.25)

if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER clang++-22)
  find_program(CMAKE_C_COMPILER clang-22)
endif()
project(Reach VERSION 0.1.0 LANGUAGES C CXX)

option(REACH_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(REACH_BUILD_TESTS "Build the tests" OFF)
option(REACH_BUILD_BENCHMARKS "Build the benchmarks" OFF)

include(cmake/Toolchain.cmake)

add_subdirectory(attributes)
add_subdirectory(runtime)
add_subdirectory(plugin)
add_subdirectory(tools)
