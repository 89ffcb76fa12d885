# One test for each language, so that a missing compiler shows as a skipped test.
foreach(language c d rust fortran ir)
  reach_add_script_test(kernels_in_${language} run.py ${language})
  set_tests_properties(kernels_in_${language} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
