find_package(GTest REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(CUDAToolkit QUIET)

add_library(reach_test_support INTERFACE)
target_include_directories(reach_test_support INTERFACE .)
target_link_libraries(reach_test_support INTERFACE GTest::gmock GTest::gtest_main)

function(reach_add_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE reach_test_support)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()

function(reach_add_kernel_test name)
  reach_add_test(${name} ${ARGN})
  reach_rebuild_with_plugin(${name})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS conformance/*.cpp)
add_library(conformance_library STATIC conformance/other_files/library.cpp)
reach_rebuild_with_plugin(conformance_library)
reach_add_kernel_test(conformance ${sources} conformance/other_files/file.cpp)
target_link_libraries(conformance PRIVATE conformance_library Eigen3::Eigen)
set_target_properties(conformance PROPERTIES REACH_TARGETS amdgcn)

file(GLOB sources CONFIGURE_DEPENDS modules/*.cpp)
reach_add_kernel_test(module_tests ${sources})
target_compile_definitions(module_tests PRIVATE REACH_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/modules/fixtures")

# Each runs briefly here; docs/development.md says how to run them for longer.
function(reach_add_fuzzer name)
  add_executable(fuzz_${name} fuzz/${name}.cpp ${ARGN})
  target_include_directories(fuzz_${name} PRIVATE ../attributes ../runtime ../runtime/include)
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -O1 -g1)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer,address,undefined)
  add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -runs=50000 -verbosity=0 -dict=${CMAKE_CURRENT_SOURCE_DIR}/fuzz/configuration.dict)
endfunction()
file(GLOB sources CONFIGURE_DEPENDS ../attributes/format/*.cpp)
reach_add_fuzzer(module_reader ${sources})
file(GLOB sources CONFIGURE_DEPENDS ../runtime/config/*.cpp ../runtime/core/os*.cpp ../runtime/core/types.cpp)
reach_add_fuzzer(configuration ${sources})

# The runtime's own races show only if it is instrumented too.
reach_add_runtime(reach_thread_sanitized)
target_compile_options(reach_thread_sanitized PUBLIC -fsanitize=thread -g1)
target_link_options(reach_thread_sanitized PUBLIC -fsanitize=thread)
reach_add_test(thread_sanitizer conformance/queues.cpp conformance/buffers.cpp)
target_link_libraries(thread_sanitizer PRIVATE reach_thread_sanitized)
target_compile_options(thread_sanitizer PRIVATE -fplugin=$<TARGET_FILE:reach_plugin>)
add_dependencies(thread_sanitizer reach_plugin)
# Archer tells ThreadSanitizer how OpenMP orders threads.
set_tests_properties(thread_sanitizer PROPERTIES ENVIRONMENT
  "REACH_DEVICE=host;OMP_TOOL_LIBRARIES=${LLVM_LIBRARY_DIR}/libarcher.so;TSAN_OPTIONS=ignore_noninstrumented_modules=1")

reach_add_test(runtime runtime/format.cpp runtime/hip_header.cpp)
target_link_libraries(runtime PRIVATE reach_format reach)
target_include_directories(runtime PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
if(CUDAToolkit_FOUND)
  target_sources(runtime PRIVATE runtime/cuda_header.cpp)
  target_link_libraries(runtime PRIVATE CUDA::toolkit)
endif()

reach_add_tool(reach_pass_runner run-pass ${CMAKE_CURRENT_BINARY_DIR} support/run_pass.cpp)
target_link_libraries(reach_pass_runner PRIVATE reach_plugin)

function(reach_add_script_test name script)
  add_test(NAME ${name} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${script} --build ${PROJECT_BINARY_DIR} ${ARGN})
endfunction()

reach_add_script_test(ordinary ordinary/run.py)
reach_add_script_test(ordinary_flags ordinary/run.py --flags slice)
reach_add_script_test(random_kernels random/run.py)
# These need the rewrites for SPIR-V of private arrays, early returns, irreducible loops and other loops.
reach_add_script_test(random_kernels_for_spirv random/run.py 88 549 616 668 868 2027 2232 --targets host,spirv)
reach_add_script_test(random_kernels_specialized random/run.py --first 48 --count 24 --targets host,spirv)
add_test(NAME conformance_specialized COMMAND conformance --gtest_brief=1 --gtest_filter=*/host)
set_tests_properties(random_kernels_specialized conformance_specialized PROPERTIES ENVIRONMENT REACH_SPECIALIZE=now)
reach_add_script_test(vendor_images images/run.py)
reach_add_script_test(without_plugin plain/run.py)
add_test(NAME lit COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit -sv ${CMAKE_CURRENT_SOURCE_DIR}/lit
                          -Dbuild=${PROJECT_BINARY_DIR} -Dllvm=${LLVM_TOOLS_BINARY_DIR})

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
