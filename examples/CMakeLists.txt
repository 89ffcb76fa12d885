find_package(PNG REQUIRED)
find_package(glm REQUIRED)
# Static where it can be, since an OpenCL driver may need another version.
find_library(REACH_TURBOJPEG NAMES libturbojpeg.a turbojpeg REQUIRED)

add_library(example_pictures STATIC support/picture.cpp)
target_include_directories(example_pictures PUBLIC .)
target_link_libraries(example_pictures PRIVATE PNG::PNG ${REACH_TURBOJPEG})

function(reach_add_example name)
  add_executable(example_${name} ${name}.cpp)
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
  reach_rebuild_with_plugin(example_${name})
  target_link_libraries(example_${name} PRIVATE ${ARGN})
endfunction()

reach_add_example(saxpy)
reach_add_example(edges example_pictures glm::glm)
reach_add_example(modules)

file(GLOB groups CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(group IN LISTS groups)
  cmake_path(GET group PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
