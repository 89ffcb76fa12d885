/* Lets one text of a kernel be compiled by Reach, by nvcc, as OpenCL C, and as the body of an OpenMP loop. Ids are
 * 64-bit in all of them. */
#ifdef __OPENCL_C_VERSION__
#define KERNEL(name, ...) __kernel void name(__VA_ARGS__)
#define GLOBAL __global
#define ID(d) ((long)get_global_id(d))
#define LOCAL_ID(d) ((long)get_local_id(d))
#define GROUP_ID(d) ((long)get_group_id(d))
#define LOCAL_SIZE(d) ((long)get_local_size(d))
#define LOCAL(type, name, extents) __local type name extents
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#elif defined(__CUDACC__)
#define KERNEL(name, ...) extern "C" __global__ void name(__VA_ARGS__)
#define GLOBAL
#define PART(vector, d) ((long)((d) == 0 ? vector.x : (d) == 1 ? vector.y : vector.z))
#define LOCAL_ID(d) PART(threadIdx, d)
#define GROUP_ID(d) PART(blockIdx, d)
#define LOCAL_SIZE(d) PART(blockDim, d)
#define ID(d) (GROUP_ID(d) * LOCAL_SIZE(d) + LOCAL_ID(d))
#define LOCAL(type, name, extents) __shared__ type name extents
#define BARRIER() __syncthreads()
#elif defined(_OPENMP)
#define KERNEL(name, ...) [[gnu::always_inline]] inline void name(std::array<long, 3> ids, __VA_ARGS__)
#define GLOBAL
#define ID(d) ids[d]
#else
#define KERNEL(name, ...) [[reach::kernel]] inline void name(__VA_ARGS__)
#define GLOBAL
#define ID(d) static_cast<long>(reach::global_id(d))
#define LOCAL_ID(d) static_cast<long>(reach::local_id(d))
#define GROUP_ID(d) static_cast<long>(reach::group_id(d))
#define LOCAL_SIZE(d) static_cast<long>(reach::local_size(d))
#define LOCAL(type, name, extents) auto& name = reach::local<type extents>()
#define BARRIER() reach::barrier()
#endif

/* CUDA launches whole blocks, so its kernels must test their ids. */
#ifdef __CUDACC__
#define WITHIN(condition)                                                                                              \
  if (!(condition))                                                                                                    \
  return
#else
#define WITHIN(condition) (void)(condition)
#endif

#define CLAMP(value, low, high) ((value) < (low) ? (low) : (value) > (high) ? (high) : (value))
