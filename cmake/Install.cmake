# The installed tree. Its layout is fixed, since each part finds the others relative to itself. The component `runtime`
# runs programs and modules that are already compiled, and needs no LLVM; `development` is the rest.
include(CMakePackageConfigHelpers)

set_target_properties(reach_tool PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
set_target_properties(reach_plugin reach_jit PROPERTIES INSTALL_RPATH "$ORIGIN;${LLVM_LIBRARY_DIR}")
set_target_properties(reach_linker reach_compiler PROPERTIES INSTALL_RPATH "$ORIGIN/..;${LLVM_LIBRARY_DIR}")

install(TARGETS reach LIBRARY DESTINATION lib COMPONENT runtime NAMELINK_COMPONENT development)
install(TARGETS reach_tool DESTINATION bin COMPONENT runtime)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
install(TARGETS reach_driver DESTINATION bin)
install(TARGETS reach_plugin reach_jit DESTINATION lib)
install(TARGETS reach_linker reach_compiler DESTINATION lib/reach)
install(FILES ${REACH_SUPPORT_DIR}/reach.cfg ${REACH_SUPPORT_DIR}/wrong-compiler.inc ${REACH_SUPPORT_DIR}/prelude.pch
              ${REACH_SUPPORT_DIR}/prelude.inputs DESTINATION lib/reach)
install(DIRECTORY attributes/include/ runtime/include/ stdlib/include/ DESTINATION include)
install(DIRECTORY attributes/languages DESTINATION share/reach)

set(generated ${PROJECT_BINARY_DIR}/package)
foreach(file ReachConfig.cmake reach.pc reach-kernels.pc)
  configure_file(cmake/${file} ${generated}/${file} @ONLY)
endforeach()
write_basic_package_version_file(${generated}/ReachConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${generated}/ReachConfig.cmake ${generated}/ReachConfigVersion.cmake cmake/ReachKernels.cmake
        DESTINATION lib/cmake/Reach)
install(FILES ${generated}/reach.pc ${generated}/reach-kernels.pc DESTINATION lib/pkgconfig)

install(FILES LICENSE NOTICE DESTINATION share/doc/reach COMPONENT runtime)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/reach)
install(DIRECTORY docs DESTINATION share/doc/reach)

# The terms of what NOTICE lists go with it, from the packages that supplied the code.
function(reach_install_notice component name)
  foreach(file IN LISTS ARGN)
    if(EXISTS ${file})
      file(REAL_PATH ${file} file)
      install(FILES ${file} DESTINATION share/doc/reach/notices RENAME ${name}.txt COMPONENT ${component})
      return()
    endif()
  endforeach()
endfunction()
reach_install_notice(runtime xxhash /usr/share/doc/libxxhash-dev/copyright)
reach_install_notice(development spirv-tools /usr/share/doc/spirv-tools/copyright)
if(REACH_AMD_MATHS)
  cmake_path(GET REACH_AMD_MATHS PARENT_PATH folder)
  reach_install_notice(development ocml ${folder}/../../share/doc/ROCm-Device-Libs/LICENSE.TXT
                       /usr/share/doc/rocm-device-libs/copyright)
endif()
if(REACH_NVIDIA_MATHS)
  file(REAL_PATH ${REACH_NVIDIA_MATHS} libdevice)
  cmake_path(GET libdevice PARENT_PATH folder)
  file(GLOB_RECURSE from_wheels ${folder}/../../dist-info/nvidia_nvvm*/License.txt
       ${PROJECT_SOURCE_DIR}/.deps/python/lib/python*/site-packages/nvidia_nvvm*/License.txt)
  reach_install_notice(development libdevice ${folder}/../../EULA.txt ${from_wheels})
endif()
