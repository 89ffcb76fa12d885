// The markers [[reach::kernel]], [[reach::device]] and [[reach::host]]. The plugin defines them; without it they are
// ignored quietly and kernels run as plain host functions.
#pragma once

#if __has_cpp_attribute(reach_plugin)
#define REACH_HAS_PLUGIN 1
#else
#define REACH_HAS_PLUGIN 0
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-attributes"
#else
#pragma GCC diagnostic ignored_attributes "reach::"
#endif
#endif
