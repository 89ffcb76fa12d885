find_package(OpenCL REQUIRED)
reach_add_kernel_test(native_handles native.cpp)
target_link_libraries(native_handles PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(MPI_FOUND)
  add_executable(halo halo.cpp)
  reach_rebuild_with_plugin(halo)
  target_link_libraries(halo PRIVATE reach_test_support MPI::MPI_CXX)
endif()

reach_add_script_test(hosts run.py)
