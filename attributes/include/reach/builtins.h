/* The device builtins, as C functions so that any front end can call them. In device code the compiler replaces each
 * call. libreach defines them too, for kernels that were built without the plugin. */
#ifndef REACH_BUILTINS_H
#define REACH_BUILTINS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define REACH_BUILTIN extern "C" __attribute__((visibility("default"), nothrow))
#else
#define REACH_BUILTIN __attribute__((visibility("default"), nothrow))
#endif

enum reach_target { REACH_TARGET_HOST, REACH_TARGET_PTX, REACH_TARGET_AMDGCN, REACH_TARGET_SPIRV };

/* Past dimension 2, ids are 0 and sizes are 1. */
REACH_BUILTIN size_t reach_builtin_global_id(unsigned dimension);
REACH_BUILTIN size_t reach_builtin_local_id(unsigned dimension);
REACH_BUILTIN size_t reach_builtin_group_id(unsigned dimension);
REACH_BUILTIN size_t reach_builtin_global_size(unsigned dimension);
REACH_BUILTIN size_t reach_builtin_local_size(unsigned dimension);

REACH_BUILTIN void reach_builtin_barrier(void);

/* The group's object named by `key`, the address of a static variable. All three arguments must be constants. */
REACH_BUILTIN void* reach_builtin_local(const void* key, size_t size, size_t alignment);
REACH_BUILTIN void* reach_builtin_launch_local(void);
REACH_BUILTIN size_t reach_builtin_launch_local_bytes(void);

REACH_BUILTIN uint32_t reach_builtin_subgroup_size(void);
REACH_BUILTIN uint32_t reach_builtin_subgroup_lane(void);
REACH_BUILTIN uint32_t reach_builtin_subgroup_id(void);
REACH_BUILTIN uint32_t reach_builtin_shuffle(uint32_t value, uint32_t lane);
REACH_BUILTIN uint64_t reach_builtin_ballot(uint32_t predicate);

/* These return their argument, with the promise that it points into that kind of memory. */
REACH_BUILTIN void* reach_builtin_assume_global(const volatile void* pointer);
REACH_BUILTIN void* reach_builtin_assume_local(const volatile void* pointer);

/* A reach_target. */
REACH_BUILTIN uint32_t reach_builtin_target(void);

/* Calls a reach::function with its arguments and result in `frame`. Kernels know it by `id`; the host calls `code`. */
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default"))) void reach_builtin_call_function(uint64_t id, void (*code)(void*),
                                                                            void* frame);

/* For host code that the plugin compiles: the embedded record of `kernel`, which must be a constant. */
struct reach_kernel_record;
REACH_BUILTIN struct reach_kernel_record* reach_builtin_kernel_record(void (*kernel)(void));

#endif
