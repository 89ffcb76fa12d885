# The build tree is laid out as an installation: the tools find `include` and `lib` beside their own folder.
file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/attributes/include/reach/*
     ${PROJECT_SOURCE_DIR}/runtime/include/reach/* ${PROJECT_SOURCE_DIR}/stdlib/include/reach/*)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/reach)
foreach(header IN LISTS public_headers)
  cmake_path(GET header FILENAME name)
  file(CREATE_LINK ${header} ${PROJECT_BINARY_DIR}/include/reach/${name} SYMBOLIC)
endforeach()
configure_file(driver/reach.cfg ${REACH_SUPPORT_DIR}/reach.cfg COPYONLY)
configure_file(../cmake/wrong-compiler.inc ${REACH_SUPPORT_DIR}/wrong-compiler.inc COPYONLY)

function(reach_add_tool target name folder)
  add_executable(${target} ${ARGN})
  reach_library_defaults(${target})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${folder})
endfunction()

reach_add_tool(reach_linker reach-ld ${REACH_SUPPORT_DIR} linker/main.cpp)
target_link_libraries(reach_linker PRIVATE reach_plugin)

reach_add_tool(reach_driver reach++ ${PROJECT_BINARY_DIR}/bin driver/main.cpp)
target_compile_definitions(reach_driver PRIVATE REACH_CLANG="${REACH_CLANG}")
add_dependencies(reach_driver reach_linker reach)
# ccache knows a compiler by the time of its file, so a new plugin must make a new reach++.
set_property(TARGET reach_driver PROPERTY LINK_DEPENDS $<TARGET_FILE:reach_plugin>)

file(GLOB tool_sources CONFIGURE_DEPENDS reach/*.cpp)
reach_add_tool(reach_tool reach ${PROJECT_BINARY_DIR}/bin ${tool_sources})
target_compile_definitions(reach_tool PRIVATE REACH_VERSION="${PROJECT_VERSION}")
target_link_libraries(reach_tool PRIVATE reach)
add_executable(Reach::tool ALIAS reach_tool)

file(GLOB compiler_sources CONFIGURE_DEPENDS compiler/*.cpp)
reach_add_tool(reach_compiler reach-compiler ${REACH_SUPPORT_DIR} ${compiler_sources})
target_link_libraries(reach_compiler PRIVATE reach_plugin)
add_dependencies(reach_tool reach_compiler)

add_library(reach_kernels INTERFACE)
add_library(Reach::kernels ALIAS reach_kernels)
add_dependencies(reach_kernels reach_linker)
target_link_libraries(reach_kernels INTERFACE reach)
include(../cmake/ReachKernels.cmake)
reach_define_kernels(reach_kernels $<TARGET_FILE:reach_plugin> ${REACH_SUPPORT_DIR})

# For this project's own targets with kernels, whose objects are out of date once the plugin changes.
function(reach_rebuild_with_plugin target)
  target_link_libraries(${target} PRIVATE Reach::kernels)
  get_target_property(sources ${target} SOURCES)
  set_property(SOURCE ${sources} APPEND PROPERTY OBJECT_DEPENDS ${PROJECT_BINARY_DIR}/lib/libreach-plugin.so)
endfunction()
