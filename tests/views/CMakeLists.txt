reach_add_test(views_on_host on_host.cpp)
target_link_libraries(views_on_host PRIVATE reach)
target_include_directories(views_on_host PRIVATE ${PROJECT_BINARY_DIR}/include)

reach_add_kernel_test(views elementwise.cpp in_kernels.cpp reductions.cpp sorting.cpp)
target_compile_options(views PRIVATE -O1 -g0)

reach_add_script_test(views_and_mdspan mdspan.py)

# tools/setup puts NumPy beside this interpreter.
find_program(REACH_NUMPY_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.deps/python/bin REQUIRED)
add_test(NAME views_against_numpy
         COMMAND ${REACH_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/against_numpy.py --build ${PROJECT_BINARY_DIR})
