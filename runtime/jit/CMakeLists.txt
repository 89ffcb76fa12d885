# The one place where the runtime meets the compiler.
add_library(reach_jit SHARED entry.cpp prelude.cpp watched_files.cpp ../modules/dependencies.cpp ../core/os.cpp ../core/os_files.cpp)
reach_library_defaults(reach_jit)
set_target_properties(reach_jit PROPERTIES OUTPUT_NAME reach-jit VERSION ${PROJECT_VERSION})
target_include_directories(reach_jit PRIVATE .. ../include)
target_link_libraries(reach_jit PRIVATE reach_plugin)
target_link_options(reach_jit PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/../exports.map)

reach_add_tool(reach_precompiler precompile ${CMAKE_CURRENT_BINARY_DIR} precompile.cpp)
target_link_libraries(reach_precompiler PRIVATE reach_jit)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/attributes/include/* ../include/* ${PROJECT_SOURCE_DIR}/stdlib/include/*)
add_custom_command(OUTPUT ${REACH_SUPPORT_DIR}/prelude.pch ${REACH_SUPPORT_DIR}/prelude.inputs COMMAND reach_precompiler
  DEPENDS ${headers} reach_precompiler COMMENT "Precompiling the JIT's prelude")
add_custom_target(reach_prelude ALL DEPENDS ${REACH_SUPPORT_DIR}/prelude.pch)
add_dependencies(reach_tool reach_prelude)
add_dependencies(reach_kernels reach_prelude)
