#error "Reach::kernels needs clang 22: configure a new build folder with -DCMAKE_CXX_COMPILER=clang++-22"
