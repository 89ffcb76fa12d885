reach_add_example(row_sums)
reach_add_example(heat example_pictures)

add_test(NAME example_row_sums COMMAND example_row_sums)
add_test(NAME example_heat COMMAND example_heat ${CMAKE_CURRENT_BINARY_DIR}/heat.png)
