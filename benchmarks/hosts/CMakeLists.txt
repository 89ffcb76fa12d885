set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(OUTPUT step.rmod COMMAND reach_tool compile ${here}/step.cpp -o step.rmod
                   DEPENDS step.cpp reach_tool reach_jit VERBATIM)

find_program(REACH_GFORTRAN gfortran)
if(REACH_GFORTRAN)
  set(bindings ${PROJECT_SOURCE_DIR}/runtime/bindings/fortran)
  set(sources ${bindings}/reach_c.f90 ${bindings}/reach.f90 ${here}/launcher.f90)
  add_custom_command(OUTPUT reach_c.o reach.o launcher.o COMMAND ${REACH_GFORTRAN} -O2 -fPIC -c ${sources}
                     DEPENDS ${sources} ${bindings}/reach_arrays.inc VERBATIM)
  add_executable(launch_cost launch_cost.cpp launcher.c reach_c.o reach.o launcher.o step.rmod)
  reach_rebuild_with_plugin(launch_cost)
  target_link_libraries(launch_cost PRIVATE reach_benchmark_support gfortran)
  target_compile_definitions(launch_cost PRIVATE STEP_MODULE="${CMAKE_CURRENT_BINARY_DIR}/step.rmod")
endif()

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_FOUND)
  add_custom_command(OUTPUT step.fatbin DEPENDS step.cu VERBATIM
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -O3 -fatbin -arch=sm_80 ${here}/step.cu -o step.fatbin)
  add_executable(graph_replay graph_replay.cpp step.fatbin)
  reach_rebuild_with_plugin(graph_replay)
  target_link_libraries(graph_replay PRIVATE reach_benchmark_support CUDA::cuda_driver)
  target_compile_definitions(graph_replay PRIVATE STEP_FATBIN="${CMAKE_CURRENT_BINARY_DIR}/step.fatbin")
endif()
