find_package(OpenCL REQUIRED)
find_package(CUDAToolkit QUIET)

add_library(openmp_kernels STATIC openmp.cpp)
target_link_libraries(openmp_kernels PRIVATE reach_benchmark_support reach)
target_compile_options(openmp_kernels PRIVATE -march=native -fopenmp -fno-math-errno -Wno-pass-failed -Wno-unused-function)
target_link_options(openmp_kernels INTERFACE -fopenmp LINKER:-rpath,${LLVM_LIBRARY_DIR})

add_executable(host_kernels host.cpp)
reach_rebuild_with_plugin(host_kernels)
set_target_properties(host_kernels PROPERTIES REACH_TARGETS "host;spirv")
target_link_libraries(host_kernels PRIVATE reach_benchmark_support openmp_kernels OpenCL::OpenCL)
target_compile_definitions(host_kernels PRIVATE KERNEL_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")

if(CUDAToolkit_FOUND)
  add_custom_command(OUTPUT kernels.fatbin DEPENDS cuda.cu dialect.h kernels.cl
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -O3 -fatbin -arch=sm_90 -gencode arch=compute_80,code=compute_80 ${CMAKE_CURRENT_SOURCE_DIR}/cuda.cu -o kernels.fatbin)
  add_executable(gpu_kernels gpu.cpp kernels.fatbin)
  reach_rebuild_with_plugin(gpu_kernels)
  set_target_properties(gpu_kernels PROPERTIES REACH_TARGETS ptx)
  target_link_libraries(gpu_kernels PRIVATE reach_benchmark_support CUDA::cuda_driver)
endif()
