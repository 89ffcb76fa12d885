find_package(OpenCL REQUIRED)
reach_add_kernel_test(native_handles native.cpp)
target_link_libraries(native_handles PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

reach_add_script_test(hosts hosts/run.py)
