# A compiled module serves only the compiler that wrote it, so users build these with their own.
set(sources reach_c.f90 reach.f90 reach_arrays.inc)
foreach(source IN LISTS sources)
  configure_file(${source} ${PROJECT_BINARY_DIR}/share/reach/fortran/${source} COPYONLY)
endforeach()
if(REACH_INSTALL)
  install(FILES ${sources} DESTINATION share/reach/fortran COMPONENT development)
endif()
