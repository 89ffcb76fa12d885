reach_add_example(graph)

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublas)
  reach_add_example(cublas CUDA::cublas CUDA::cudart)
endif()
