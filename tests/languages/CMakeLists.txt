# One test for each language, so that a missing compiler shows as a skipped test.
foreach(language c d rust fortran ir)
  add_test(NAME kernels_in_${language}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run.py --build ${PROJECT_BINARY_DIR} ${language})
  set_tests_properties(kernels_in_${language} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
