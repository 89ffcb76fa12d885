# Finds LLVM and sets how the project's own code is built.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^22\\.")
  message(FATAL_ERROR "Reach is built with clang 22, not ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}; "
                      "pass -DCMAKE_CXX_COMPILER=clang++-22")
endif()

file(REAL_PATH ${CMAKE_CXX_COMPILER} reach_real_compiler)
cmake_path(GET reach_real_compiler PARENT_PATH reach_llvm_bin)
find_package(LLVM 22.1 REQUIRED CONFIG HINTS ${reach_llvm_bin}/..)
set(REACH_CLANG ${LLVM_TOOLS_BINARY_DIR}/clang++)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(REACH_SUPPORT_DIR ${PROJECT_BINARY_DIR}/lib/reach)
add_compile_options(-Wall -Wextra -Wno-missing-designated-field-initializers)

function(reach_library_defaults target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                             VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
  target_link_options(${target} PRIVATE -fuse-ld=lld LINKER:--gc-sections)
endfunction()
