/* The C interface of the Reach runtime (C99).
 *
 * Every function is thread-safe. One that returns a reach_status leaves its results untouched on failure and says why
 * in reach_last_error(). Strings and structures that the runtime returns are its own: never free them. */
#ifndef REACH_REACH_H
#define REACH_REACH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* ---- Errors ---- */

typedef enum reach_status { REACH_OK, REACH_ERROR, REACH_COMPILE_ERROR, REACH_KERNEL_ERROR } reach_status;

typedef enum reach_failure_kind {
  REACH_FAILURE_EXCEPTION,
  REACH_FAILURE_ASSERTION,
  REACH_FAILURE_ABORT,
  REACH_FAILURE_HEAP_EXHAUSTED,
  REACH_FAILURE_STACK_OVERFLOW,
  REACH_FAILURE_UNKNOWN_CALLEE,
  REACH_FAILURE_GLOBAL_WRITE,
  REACH_FAILURE_INVALID_FREE,
  REACH_FAILURE_OUTPUT_FULL
} reach_failure_kind;

/* Why an item of a kernel stopped. Strings are empty where unknown. */
typedef struct reach_failure {
  reach_failure_kind kind;
  const char* kernel;
  const char* exception_type;
  const char* message;
  const char* file;
  uint32_t line;
  uint64_t item[3];
} reach_failure;

/* The message of this thread's last failed call; valid until its next one. */
const char* reach_last_error(void);
/* The details, where that call returned REACH_KERNEL_ERROR. */
const reach_failure* reach_last_failure(void);

/* ---- Devices: they live as long as the process ---- */

typedef struct reach_device reach_device;

typedef struct reach_device_info {
  const char* id;     /* What selects it, such as "cuda:0". */
  const char* name;   /* The hardware's name. */
  const char* target; /* Its best target, such as "sm_90". */
  int is_gpu;
  int is_host;            /* Whether kernels may use any host pointer. */
  uint32_t compute_units; /* Threads on the host. */
  uint32_t max_group_items;
  uint32_t max_group_size[3];
  uint64_t local_bytes; /* The most that one group can have. */
  uint64_t memory_bytes;
} reach_device_info;

/* A driver, or a device of it, that cannot be used. */
typedef struct reach_unavailable {
  const char* name;
  const char* reason;
} reach_unavailable;

/* Finds a device by an id such as "host", "serial", "cuda" or "opencl:1", or by a configuration such as
 * "{mode: 'host', threads: 4}". NULL means $REACH_DEVICE, else the best. */
reach_status reach_device_find(const char* id, reach_device** device);
/* What $REACH_DEVICE names, else the host: the default of programs that were built without the plugin. */
reach_status reach_device_find_plain(reach_device** device);
/* Each loads every driver, and returns NULL past the end of its list. */
reach_device* reach_device_at(size_t index);
const reach_unavailable* reach_unavailable_at(size_t index);
const reach_device_info* reach_device_describe(const reach_device* device);
/* Waits for the device's queues and gives its pooled memory back to the driver. */
reach_status reach_device_trim(reach_device* device);

/* ---- Queues: work runs in the order in which it was queued ---- */

typedef struct reach_queue reach_queue;

reach_status reach_queue_create(reach_device* device, reach_queue** queue);
/* Waits for the queue. A kernel's failure that no wait has reported is printed to stderr. */
void reach_queue_destroy(reach_queue* queue);
reach_device* reach_queue_device(const reach_queue* queue);
/* Waits for all queued work, prints what kernels printed, and reports the first failure since the last wait. */
reach_status reach_queue_wait(reach_queue* queue);
/* Copies between any two places that do not overlap, on any devices. Memory that is not in a buffer of the queue's
 * device is finished with on return. */
reach_status reach_queue_copy(reach_queue* queue, void* destination, const void* source, size_t bytes);
/* Writes `count` copies of the pattern. */
reach_status reach_queue_fill(reach_queue* queue, void* destination, const void* pattern, size_t pattern_bytes,
                              size_t count);
/* Calls `function` once earlier work is done and before later work starts, perhaps on another thread. It must not
 * queue work or wait. */
reach_status reach_queue_call(reach_queue* queue, void (*function)(void*), void* context);

/* ---- Events ---- */

typedef struct reach_event reach_event;

/* An event that is done once everything queued so far is. */
reach_status reach_event_record(reach_queue* queue, reach_event** event);
void reach_event_destroy(reach_event* event);
reach_status reach_event_wait(reach_event* event);
reach_status reach_event_is_done(reach_event* event, int* done);
/* Waits for two events of one device, and gives the device's time between them. */
reach_status reach_event_seconds_between(reach_event* start, reach_event* end, double* seconds);
/* Makes later work on the queue wait for an event of any device. Between different drivers, this call waits. */
reach_status reach_queue_wait_for(reach_queue* queue, reach_event* event);

/* ---- Buffers ---- */

typedef struct reach_buffer reach_buffer;

typedef enum reach_memory {
  REACH_MEMORY_DEVICE, /* For kernels and copies only. */
  REACH_MEMORY_PINNED, /* Host memory that kernels and asynchronous copies can use. */
  REACH_MEMORY_UNIFIED /* Moves to whichever of the host and the device uses it. */
} reach_memory;

/* Uninitialised memory, aligned to 256 bytes. Device memory may still be in use by work already on `queue`. */
reach_status reach_buffer_create(reach_queue* queue, size_t bytes, reach_memory memory, reach_buffer** buffer);
/* Memory that holds `count` copies of `element` by the time the call returns, so that any queue can use it. */
reach_status reach_buffer_create_filled(reach_queue* queue, const void* element, size_t element_bytes, size_t count,
                                        reach_memory memory, reach_buffer** buffer);
/* The same, with a copy of `bytes` bytes. */
reach_status reach_buffer_create_from(reach_queue* queue, const void* source, size_t bytes, reach_memory memory,
                                      reach_buffer** buffer);
/* Memory that the device can use and that someone else owns. Destroying the buffer waits for the device's queues. */
reach_status reach_buffer_wrap(reach_device* device, void* data, size_t bytes, reach_buffer** buffer);
/* Safe while queued work still uses the buffer: its memory is reused only after that work. */
void reach_buffer_destroy(reach_buffer* buffer);
void* reach_buffer_data(const reach_buffer* buffer);

/* ---- Graphs: launches, copies and fills that are recorded once and replayed ---- */

typedef struct reach_graph reach_graph;

/* Until reach_graph_end, this thread's launches, copies and fills on the queue are recorded instead of run. */
reach_status reach_graph_begin(reach_queue* queue);
/* The graph keeps its kernels, and the buffers that its arguments, copies and fills point into. */
reach_status reach_graph_end(reach_queue* queue, reach_graph** graph);
/* Safe while a replay is queued. */
void reach_graph_destroy(reach_graph* graph);
/* Whether this thread is recording on the queue. */
int reach_queue_is_recording(reach_queue* queue);
/* Queues the work, on the queue that recorded it. Kernels get their recorded arguments and the globals of now. */
reach_status reach_queue_replay(reach_queue* queue, reach_graph* graph);

/* ---- The vendors' own handles. A stream is a CUstream, a hipStream_t or a cl_command_queue ---- */

typedef struct reach_native_device {
  int ordinal;   /* The device's number in CUDA or HIP; -1 in OpenCL. */
  void* device;  /* The cl_device_id, or NULL. */
  void* context; /* The CUcontext or cl_context; NULL in HIP. */
} reach_native_device;

reach_status reach_device_native(reach_device* device, reach_native_device* native);
/* The same hardware in another context, as a device of its own. A CUcontext must never be destroyed after this. */
reach_status reach_device_adopt(reach_device* device, void* context, reach_device** adopted);
/* Waits for the device's queues and, in CUDA and HIP, for all other work in its context. */
reach_status reach_device_wait(reach_device* device);
/* What another library queues on this stream is in order with the queue's own work, and waits include it. */
reach_status reach_queue_native(reach_queue* queue, void** stream);
/* A queue on an in-order stream of the device's context. The stream stays the caller's, and must outlive the queue. */
reach_status reach_queue_adopt(reach_device* device, void* stream, reach_queue** queue);
/* Makes later work on a stream of the event's device wait for the event. */
reach_status reach_native_wait_for(void* stream, reach_event* event);

/* ---- Launches ---- */

typedef struct reach_grid {
  uint64_t items[3];    /* 1 in unused dimensions. */
  uint64_t group[3];    /* All 0 to let the runtime choose. */
  uint64_t local_bytes; /* Launch-sized local memory for each group. */
  uint64_t specialized; /* Bit n asks for code that is compiled for the value of argument n. */
} reach_grid;

/* Waits until the kernels that are being specialised in the background are ready. */
void reach_wait_for_specialization(void);

/* ---- Arguments: plain values, which need no freeing ---- */

typedef enum reach_kind {
  REACH_KIND_NONE,
  REACH_KIND_SIGNED,
  REACH_KIND_UNSIGNED,
  REACH_KIND_REAL,
  REACH_KIND_BOOL,
  REACH_KIND_POINTER,
  REACH_KIND_RECORD
} reach_kind;

typedef struct reach_type {
  uint32_t kind; /* A reach_kind. */
  uint32_t size;
  uint32_t target_kind; /* Of the numbers that a pointer leads to; REACH_KIND_NONE matches any. */
  uint32_t target_size;
} reach_type;

typedef struct reach_argument {
  reach_type type;
  const void*
      address; /* Of the value, which need only last for the call. If NULL, the value is the start of `bytes`. */
  uint64_t bytes;
} reach_argument;

/* Copies a value of up to 8 bytes, and points to a larger one. */
static inline reach_argument reach_value(reach_kind kind, const void* value, size_t size) {
  reach_argument made = {{kind, (uint32_t)size, REACH_KIND_NONE, 0}, NULL, 0};
  if (size > sizeof made.bytes)
    made.address = value;
  else
    memcpy(&made.bytes, value, size);
  return made;
}
static inline reach_argument reach_int32(int32_t value) { return reach_value(REACH_KIND_SIGNED, &value, sizeof value); }
static inline reach_argument reach_int64(int64_t value) { return reach_value(REACH_KIND_SIGNED, &value, sizeof value); }
static inline reach_argument reach_uint32(uint32_t value) {
  return reach_value(REACH_KIND_UNSIGNED, &value, sizeof value);
}
static inline reach_argument reach_uint64(uint64_t value) {
  return reach_value(REACH_KIND_UNSIGNED, &value, sizeof value);
}
static inline reach_argument reach_float(float value) { return reach_value(REACH_KIND_REAL, &value, sizeof value); }
static inline reach_argument reach_double(double value) { return reach_value(REACH_KIND_REAL, &value, sizeof value); }
static inline reach_argument reach_pointer(const void* value) {
  return reach_value(REACH_KIND_POINTER, &value, sizeof value);
}
static inline reach_argument reach_record(const void* value, size_t size) {
  return reach_value(REACH_KIND_RECORD, value, size);
}

/* ---- Options for compiling. Unlike other objects, one thread at a time may change them ---- */

typedef struct reach_options reach_options;

/* `configuration` is NULL, or such as "{defines: {N: 3}, include_paths: ['lib'], modes: {cuda: {flags: ['-O3']}}}". */
reach_status reach_options_create(const char* configuration, reach_options** options);
reach_status reach_options_copy(const reach_options* original, reach_options** options);
void reach_options_destroy(reach_options* options);
/* Defines a macro as a number of exactly that type and value. */
reach_status reach_options_define(reach_options* options, const char* name, reach_argument value);
/* Defines a macro as the whole of this text. */
reach_status reach_options_define_text(reach_options* options, const char* name, const char* text);
reach_status reach_options_add_include_path(reach_options* options, const char* path);
/* One word of clang's command line. */
reach_status reach_options_add_flag(reach_options* options, const char* flag);
/* Makes a kernel of a function with this unmangled name, which takes scalars and pointers. */
reach_status reach_options_add_entry(reach_options* options, const char* name);

/* ---- Modules ---- */

typedef struct reach_module reach_module;
/* These two belong to their module. */
typedef struct reach_kernel reach_kernel;
typedef struct reach_host_function reach_host_function;

typedef struct reach_parameter {
  const char* name;
  const char* type_name;
  reach_type type;
} reach_parameter;

typedef struct reach_signature {
  const char* name;
  const char* text; /* Such as "scale<float>(float a, float *x)". */
  const reach_parameter* parameters;
  size_t parameter_count;
  reach_parameter result; /* Of a host function. */
} reach_signature;

/* A module holds code that this process runs, so load only what you would run as a program. */
reach_status reach_module_load(reach_device* device, const char* path, reach_module** result);
reach_status reach_module_load_bytes(reach_device* device, const void* bytes, size_t size, reach_module** result);
/* These need libreach-jit, unless the result is in the cache. `options` may be NULL. A file is C++, C, or LLVM bitcode
 * or IR. */
reach_status reach_module_compile(reach_device* device, const char* source, const reach_options* options,
                                  reach_module** result);
reach_status reach_module_compile_files(reach_device* device, const char* const* paths, size_t count,
                                        const reach_options* options, reach_module** result);
/* What `reach compile` does. `targets` is NULL or as for --reach-targets. Warnings go to stderr. */
reach_status reach_module_write(const char* const* paths, size_t count, const reach_options* options,
                                const char* targets, const char* output);
/* Makes one more call of reach_module_destroy necessary. */
void reach_module_retain(reach_module* self);
/* Safe while its kernels are still queued. */
void reach_module_destroy(reach_module* self);
/* The compiler's warnings. */
const char* reach_module_log(const reach_module* self);

/* Finds a kernel by its name in the source. In a module compiled at run time, it instantiates templates. */
reach_status reach_module_find_kernel(reach_module* self, const char* name, reach_kernel** kernel);
reach_status reach_module_find_host_function(reach_module* self, const char* name, reach_host_function** function);
/* Each returns NULL past the end of its list. */
reach_kernel* reach_module_kernel_at(reach_module* self, size_t index);
reach_host_function* reach_module_host_function_at(reach_module* self, size_t index);
const reach_signature* reach_kernel_signature(const reach_kernel* kernel);
const reach_signature* reach_host_function_signature(const reach_host_function* function);

/* The arguments must have the parameters' kinds and sizes. They are copied before it returns. */
reach_status reach_launch(reach_queue* queue, reach_kernel* kernel, const reach_grid* grid,
                          const reach_argument* arguments, size_t count);

/* Calls it now, and writes its result, which must have `result_size` bytes. Its exception becomes the error. */
reach_status reach_host_function_call(reach_host_function* function, const reach_argument* arguments, size_t count,
                                      void* result, size_t result_size);
/* Calls it as reach_queue_call does. Its exception becomes the error of the next wait. */
reach_status reach_queue_call_host_function(reach_queue* queue, reach_host_function* function,
                                            const reach_argument* arguments, size_t count);
/* Checks these types, and gives the function's address to call as that type. */
reach_status reach_host_function_address(reach_host_function* function, reach_type result, const reach_type* parameters,
                                         size_t count, void (**address)(void));

/* ---- Functions supplied at run time ---- */

/* What a kernel's parameter of type reach::function holds; pass it with reach_record. It lasts as long as the process.
 */
typedef struct reach_function {
  uint64_t id;
  void (*code)(void*);
} reach_function;

/* `type` is such as "float(float)". `source` is a lambda, or an expression of the parameters x, y, z and w. */
reach_status reach_function_compile(const char* type, const char* source, const reach_options* options,
                                    reach_function* function);

/* ---- The cache of compiled code ---- */

typedef struct reach_cache_info {
  const char* folder; /* Valid until this thread's next call of reach_cache_describe. */
  uint64_t entries;
  uint64_t bytes;
  uint64_t max_bytes;
} reach_cache_info;

reach_status reach_cache_describe(reach_cache_info* info);
/* Removes Reach's own entries, and nothing else. */
reach_status reach_cache_clear(void);

/* ---- For the C++ header and the plugin ---- */

struct reach_kernel_record;

/* Queues a kernel that the plugin embedded. `arguments` points to each argument; they are copied before returning. */
reach_status reach_launch_record(reach_queue* queue, struct reach_kernel_record* record, const reach_grid* grid,
                                 const void* const* arguments);
/* Called by the code that holds these records as it is unloaded. */
void reach_release_records(struct reach_kernel_record* const* records, size_t count);

/* Runs `item(closure)` once for each item on a host queue, with the builtins of <reach/builtins.h> working. */
reach_status reach_launch_plain(reach_queue* queue, const reach_grid* grid, void (*item)(const void*),
                                const void* closure);
/* Adds such a launch to the graph that is being recorded. It calls `destroy(closure)` in the end, even if it fails. */
reach_status reach_record_plain(reach_queue* queue, const reach_grid* grid, void (*item)(const void*), void* closure,
                                size_t bytes, void (*destroy)(void*));
/* Called by such an item to report an exception that it caught. */
void reach_plain_item_threw(const char* mangled_type, const char* message);

/* Called as an exception leaves a host function that was called by its address. The exception's class may be the
 * module's own, so the module's host code then stays loaded for the rest of the process. */
void reach_host_function_threw(reach_host_function* function);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
