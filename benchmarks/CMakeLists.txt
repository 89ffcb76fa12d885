# Each folder is one benchmark, which `benchmarks/run` runs.
add_library(reach_benchmark_support INTERFACE)
target_include_directories(reach_benchmark_support INTERFACE .)
target_compile_options(reach_benchmark_support INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:-O3 -DNDEBUG>)

file(GLOB benchmarks CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(benchmark IN LISTS benchmarks)
  cmake_path(GET benchmark PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
