cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES C CXX)

if(REACH_URL)
  include(FetchContent)
  FetchContent_Declare(Reach GIT_REPOSITORY ${REACH_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Reach)
else()
  find_package(Reach 0.1 REQUIRED)
endif()

add_library(scaling STATIC scaling.cpp)
target_link_libraries(scaling PUBLIC Reach::kernels)

add_executable(app app.cpp)
target_link_libraries(app PRIVATE scaling)
set_target_properties(app PROPERTIES REACH_TARGETS "host;spirv;sm_80")

add_executable(loader loader.c)
target_link_libraries(loader PRIVATE Reach::runtime)

add_custom_command(OUTPUT answer.rmod DEPENDS answer.c
  COMMAND Reach::tool compile ${CMAKE_CURRENT_SOURCE_DIR}/answer.c --entry answer -o answer.rmod VERBATIM)
add_custom_target(answer ALL DEPENDS answer.rmod)
