find_package(SPIRV-Tools REQUIRED CONFIG)
find_library(REACH_CLANG_LIBRARY clang-cpp PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(REACH_LLD_ELF_LIBRARY lldELF PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)
find_library(REACH_LLD_COMMON_LIBRARY lldCommon PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

add_subdirectory(devicelib)

# The vendors' maths libraries are built into the plugin, so that it depends on no path.
file(GLOB reach_pip_nvidia ${PROJECT_SOURCE_DIR}/.deps/python/lib/python*/site-packages/nvidia/*)
find_file(REACH_NVIDIA_MATHS libdevice.10.bc
  HINTS ENV CUDA_HOME ENV CUDA_PATH
  PATHS /usr/local/cuda /opt/cuda /usr/lib/nvidia-cuda-toolkit ${reach_pip_nvidia}
  PATH_SUFFIXES nvvm/libdevice libdevice)
find_file(REACH_AMD_MATHS ocml.bc
  HINTS ENV ROCM_PATH
  PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} /opt/rocm
  PATH_SUFFIXES amdgcn/bitcode)
set(reach_embedded ${REACH_DEVICE_LIBRARY})
set(reach_embedded_paths REACH_DEVICE_LIBRARY="${REACH_DEVICE_LIBRARY}")
foreach(library REACH_NVIDIA_MATHS REACH_AMD_MATHS)
  set(path ${${library}})
  if(NOT path)
    message(WARNING "${library} was not found, so kernels that use <cmath> will not build for that vendor; "
                    "tools/setup installs it")
    set(path ${CMAKE_CURRENT_BINARY_DIR}/none.bc)
    file(TOUCH ${path})
  endif()
  list(APPEND reach_embedded ${path})
  list(APPEND reach_embedded_paths ${library}="${path}")
endforeach()
set_source_files_properties(support/Libraries.cpp PROPERTIES
  COMPILE_DEFINITIONS "${reach_embedded_paths}" OBJECT_DEPENDS "${reach_embedded}" SKIP_PRECOMPILE_HEADERS ON)

set_source_files_properties(support/Installation.cpp PROPERTIES
  COMPILE_DEFINITIONS REACH_CLANG="${REACH_CLANG}" SKIP_PRECOMPILE_HEADERS ON)

file(GLOB reach_plugin_sources CONFIGURE_DEPENDS
  *.cpp clang/*.cpp extract/*.cpp legalize/*.cpp link/*.cpp module/*.cpp optimize/*.cpp vectorize/*.cpp support/*.cpp targets/*.cpp targets/*/*.cpp)

# One shared object: clang loads it as the plugin, and the tools link it.
add_library(reach_plugin SHARED ${reach_plugin_sources})
reach_library_defaults(reach_plugin)
set_target_properties(reach_plugin PROPERTIES OUTPUT_NAME reach-plugin CXX_VISIBILITY_PRESET default)
add_dependencies(reach_plugin reach_device_library)
target_include_directories(reach_plugin PUBLIC .)
target_include_directories(reach_plugin SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_options(reach_plugin PRIVATE -fno-exceptions -fno-semantic-interposition)
target_precompile_headers(reach_plugin PRIVATE <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>
                                               <llvm/IR/DIBuilder.h> <llvm/IR/PassManager.h>)
target_link_libraries(reach_plugin
  PUBLIC reach_format LLVM
  PRIVATE ${REACH_CLANG_LIBRARY} ${REACH_LLD_ELF_LIBRARY} ${REACH_LLD_COMMON_LIBRARY} SPIRV-Tools-static z zstd
          ${CMAKE_DL_LIBS})
target_link_options(reach_plugin PRIVATE LINKER:--no-undefined,--exclude-libs,ALL,-Bsymbolic-functions)
