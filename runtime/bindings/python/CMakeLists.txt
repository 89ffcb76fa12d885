find_package(Python3 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python3_FOUND)
  message(STATUS "The Python wheel is not built: it needs Python 3.11 or later, with its headers")
  return()
endif()

add_library(reach_python MODULE native/calls.cpp native/dlpack.cpp native/module.cpp)
reach_library_defaults(reach_python)
target_link_libraries(reach_python PRIVATE reach Python3::Module)
# The package loads the runtime before the extension, so that needs no search path.
set_target_properties(reach_python PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so SKIP_BUILD_RPATH ON
                                              LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(wheel ${PROJECT_BINARY_DIR}/share/reach/python/reach-${PROJECT_VERSION}-cp311-abi3-linux_x86_64.whl)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/reach/python)
file(GLOB package CONFIGURE_DEPENDS reach/*.*)
add_custom_command(OUTPUT ${wheel}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/build_wheel.py ${wheel} ${PROJECT_VERSION}
          $<TARGET_FILE:reach_python> $<TARGET_SONAME_FILE:reach>
  DEPENDS build_wheel.py ${package} reach_python reach
  VERBATIM)
add_custom_target(reach_wheel ALL DEPENDS ${wheel})
if(REACH_INSTALL)
  install(FILES ${wheel} DESTINATION share/reach/python COMPONENT development)
endif()
