# `cpack` in the build folder writes the Debian packages reach-runtime and reach-dev.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME reach)
set(CPACK_PACKAGE_CONTACT "The Reach project" CACHE STRING "The Maintainer field of the Debian packages")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs ordinary C++ as kernels on GPUs and CPUs")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL runtime development)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME reach-runtime)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The library that runs programs and modules that are already compiled.")
# Any release of libomp serves. Debian 12's own is small; the newer ones bring a libLLVM with them.
set(CPACK_DEBIAN_RUNTIME_PACKAGE_DEPENDS "libc6 (>= 2.36), libgcc-s1, libstdc++6 (>= 12), libomp5 | libomp-x.y")
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SUGGESTS ocl-icd-libopencl1)

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME reach-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "The plugin for clang 22, reach++, the JIT and the headers.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
    "reach-runtime (= ${PROJECT_VERSION}), clang-22, lld-22, libclang-cpp22, libllvm22, libzstd1, zlib1g")

include(CPack)
