# find_package(Reach) gives Reach::runtime, the library and its headers, and Reach::kernels, which adds the plugin and
# the device link step.
if(TARGET Reach::runtime)
  return()
endif()
get_filename_component(Reach_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(Reach_LANGUAGES_DIR "${Reach_PREFIX}/share/reach/languages")

add_library(Reach::runtime SHARED IMPORTED)
set_target_properties(Reach::runtime PROPERTIES
  IMPORTED_LOCATION "${Reach_PREFIX}/lib/libreach.so.@PROJECT_VERSION_MAJOR@"
  IMPORTED_SONAME libreach.so.@PROJECT_VERSION_MAJOR@
  INTERFACE_INCLUDE_DIRECTORIES "${Reach_PREFIX}/include")
if(CMAKE_CXX_COMPILER_LOADED)
  target_compile_features(Reach::runtime INTERFACE cxx_std_20)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/ReachKernels.cmake")
add_library(Reach::kernels INTERFACE IMPORTED)
target_link_libraries(Reach::kernels INTERFACE Reach::runtime)
reach_define_kernels(Reach::kernels "${Reach_PREFIX}/lib/libreach-plugin.so" "${Reach_PREFIX}/lib/reach")

add_executable(Reach::tool IMPORTED)
set_target_properties(Reach::tool PROPERTIES IMPORTED_LOCATION "${Reach_PREFIX}/bin/reach")
