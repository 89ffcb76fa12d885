/* What kernels that are written in C use. C++ has <reach/kernel.hpp>. */
#ifndef REACH_KERNEL_H
#define REACH_KERNEL_H

#include <reach/builtins.h>

#define reach_global_id reach_builtin_global_id
#define reach_local_id reach_builtin_local_id
#define reach_group_id reach_builtin_group_id
#define reach_global_size reach_builtin_global_size
#define reach_local_size reach_builtin_local_size
#define reach_barrier reach_builtin_barrier
#define reach_launch_local reach_builtin_launch_local
#define reach_launch_local_bytes reach_builtin_launch_local_bytes

/* A pointer to `count` uninitialised elements that the items of a group share. Each use has its own. */
#define REACH_LOCAL(type, count)                                                                                       \
  __extension__({                                                                                                      \
    static char reach_key;                                                                                             \
    (__typeof__(type)*)reach_builtin_local(&reach_key, sizeof(type) * (count), __alignof__(type));                     \
  })

#endif
