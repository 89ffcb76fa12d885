# The kernels need their languages' compilers, so tests/languages builds them.
reach_add_example(launch)
