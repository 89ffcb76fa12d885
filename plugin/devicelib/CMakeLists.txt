# The device library is bitcode for the host, as Clang emits it: the extractor treats it like the user's own code.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(flags -O2 -emit-llvm -fno-builtin -fno-math-errno -ffp-contract=off -fno-strict-aliasing -fPIC
          -U_FORTIFY_SOURCE -fno-stack-protector "SHELL:-Xclang -disable-llvm-passes"
          "SHELL:-Xclang -flto-unit" "SHELL:-Xclang -fwhole-program-vtables")

include(CheckIncludeFileCXX)
check_include_file_cxx(string REACH_HAS_LIBCXX "-stdlib=libc++")
if(NOT REACH_HAS_LIBCXX)
  list(FILTER sources EXCLUDE REGEX "Libcxx")
endif()
set(libcxx_sources ${sources})
list(FILTER libcxx_sources INCLUDE REGEX "Libcxx")
set_source_files_properties(${libcxx_sources} PROPERTIES COMPILE_OPTIONS -stdlib=libc++)

# Passes call the other sources after exceptions have been lowered.
set(plain_sources ${sources})
list(FILTER plain_sources EXCLUDE REGEX "/(New|StandardExceptions|Libstdcxx|Libcxx)\\.cpp$")
set_source_files_properties(${plain_sources} PROPERTIES COMPILE_OPTIONS -fno-exceptions)

add_library(reach_device_objects OBJECT ${sources})
target_compile_options(reach_device_objects PRIVATE ${flags} -g0 -fno-sanitize=all -fno-lto)
target_include_directories(reach_device_objects PRIVATE ${PROJECT_SOURCE_DIR}/attributes
                                                        ${PROJECT_SOURCE_DIR}/attributes/include)

set(library ${CMAKE_CURRENT_BINARY_DIR}/devicelib.bc)
add_custom_command(OUTPUT ${library}
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-link $<TARGET_OBJECTS:reach_device_objects> -o ${library}
  DEPENDS reach_device_objects $<TARGET_OBJECTS:reach_device_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(reach_device_library DEPENDS ${library})
set(REACH_DEVICE_LIBRARY ${library} PARENT_SCOPE)
