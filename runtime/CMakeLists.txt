find_path(REACH_OPENCL_INCLUDE_DIR CL/cl_ext.h REQUIRED)

file(GLOB reach_runtime_sources CONFIGURE_DEPENDS api/*.cpp config/*.cpp core/*.cpp drivers/*/*.cpp modules/*.cpp)

# The tests build the runtime again, with sanitizers.
function(reach_add_runtime name)
  add_library(${name} SHARED ${reach_runtime_sources})
  reach_library_defaults(${name})
  set(runtime ${PROJECT_SOURCE_DIR}/runtime)
  target_include_directories(${name}
    PUBLIC ${runtime}/include ${PROJECT_SOURCE_DIR}/stdlib/include ${PROJECT_SOURCE_DIR}/attributes/include
    PRIVATE ${runtime} ${REACH_OPENCL_INCLUDE_DIR})
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_compile_options(${name} PRIVATE -fopenmp)
  target_compile_definitions(${name} PRIVATE REACH_JIT_LIBRARY="libreach-jit.so.${PROJECT_VERSION}")
  target_link_libraries(${name} PRIVATE reach_format ${CMAKE_DL_LIBS})
  # Threads that outlive a dlclose still run its destructors, so it is never unloaded.
  target_link_options(${name} PRIVATE -fopenmp LINKER:--version-script=${runtime}/exports.map,-z,nodelete
                                      LINKER:-rpath,${LLVM_LIBRARY_DIR})
endfunction()
set(reach_runtime_sources ${reach_runtime_sources} PARENT_SCOPE)

reach_add_runtime(reach)
# With a private libstdc++, it serves programs that use any C++ library.
target_link_options(reach PRIVATE -static-libstdc++)
set_target_properties(reach PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR})
add_library(Reach::runtime ALIAS reach)

add_subdirectory(bindings/fortran)
add_subdirectory(bindings/python)
