reach_add_example(graph)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  reach_add_example(heat_mpi MPI::MPI_CXX)
endif()

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cublas)
  reach_add_example(cublas CUDA::cublas CUDA::cudart)
endif()
