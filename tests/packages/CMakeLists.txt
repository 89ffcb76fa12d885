add_test(NAME packages COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run.py --build ${PROJECT_BINARY_DIR})
