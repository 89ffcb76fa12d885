find_package(CUDAToolkit QUIET)

add_library(library_openmp_peers STATIC EXCLUDE_FROM_ALL openmp_peers.cpp)
target_link_libraries(library_openmp_peers PRIVATE reach_benchmark_support)
target_compile_options(library_openmp_peers PRIVATE -march=native -fopenmp -fno-math-errno -fveclib=libmvec)
target_link_options(library_openmp_peers INTERFACE -fopenmp LINKER:-rpath,${LLVM_LIBRARY_DIR})

function(reach_add_library_benchmark name source targets)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  reach_rebuild_with_plugin(${name})
  set_target_properties(${name} PROPERTIES REACH_TARGETS ${targets})
  target_link_libraries(${name} PRIVATE reach_benchmark_support ${ARGN})
endfunction()

reach_add_library_benchmark(library_on_host workloads.cpp host library_openmp_peers)
reach_add_library_benchmark(view_overhead overhead.cpp host)

if(CUDAToolkit_FOUND)
  add_custom_command(OUTPUT cuda_peers.o DEPENDS cuda_peers.cu peers.hpp
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -O3 -std=c++20 -arch=sm_90 --extended-lambda -Xcompiler -fPIC
            -c ${CMAKE_CURRENT_SOURCE_DIR}/cuda_peers.cu -o cuda_peers.o)
  reach_add_library_benchmark(library_on_gpu "workloads.cpp;cuda_peers.o" ptx CUDA::cudart_static)
endif()
