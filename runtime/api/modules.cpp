#include "api/options.hpp"
#include "core/os_files.hpp"
#include "core/types.hpp"
#include "modules/functions.hpp"
#include "modules/jit.hpp"
#include "modules/user_module.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <optional>
#include <span>

using namespace reach;
using namespace reach::api;

struct reach_module : core::user_module {
  using user_module::user_module;
  std::atomic<std::size_t> owners{1};
};

namespace {

std::string contents_of(const std::string& path) {
  std::optional<std::string> bytes = os::read_file(path);
  if (!bytes)
    core::fail("cannot read '", path, "': ", os::last_problem());
  return std::move(*bytes);
}

std::vector<format::source_file> read_sources(const char* const* paths, std::size_t count) {
  if (count == 0)
    core::fail("there are no source files to compile");
  std::vector<format::source_file> sources;
  for (const char* each : std::span(&required(paths, "list of paths"), count)) {
    const std::string path = os::expand_home(text_of(each, "path"));
    sources.push_back({path, contents_of(path)});
  }
  return sources;
}

reach_module* compile_for(reach_device* device, std::vector<format::source_file> sources,
                          const reach_options* options) {
  format::source_job job{.sources = std::move(sources), .targets = unwrap(device).compile_target()};
  or_default(options).apply(unwrap(device).mode(), job);
  return new reach_module(std::move(job));
}

std::span<const reach_argument> list_of(const reach_argument* arguments, std::size_t count) {
  return {count == 0 ? nullptr : &required(arguments, "list of arguments"), count};
}

} // namespace

reach_status reach_module_load(reach_device* device, const char* path, reach_module** result) {
  return guarded([&] {
    reach_module*& made = required(result, "result");
    unwrap(device);
    made = new reach_module(contents_of(os::expand_home(text_of(path, "path"))), core::concat("'", path, "'"));
  });
}

reach_status reach_module_load_bytes(reach_device* device, const void* bytes, size_t size, reach_module** result) {
  return guarded([&] {
    reach_module*& made = required(result, "result");
    unwrap(device);
    made =
        new reach_module({size == 0 ? "" : &required(static_cast<const char*>(bytes), "module"), size}, "the module");
  });
}

reach_status reach_module_compile(reach_device* device, const char* source, const reach_options* options,
                                  reach_module** result) {
  return guarded([&] {
    reach_module*& made = required(result, "result");
    made = compile_for(device, {{"reach-source.cpp", std::string(text_of(source, "source"))}}, options);
  });
}

reach_status reach_module_compile_files(reach_device* device, const char* const* paths, size_t count,
                                        const reach_options* options, reach_module** result) {
  return guarded([&] {
    reach_module*& made = required(result, "result");
    made = compile_for(device, read_sources(paths, count), options);
  });
}

reach_status reach_module_write(const char* const* paths, size_t count, const reach_options* options,
                                const char* targets, const char* output) {
  return guarded([&] {
    const std::string path = os::expand_home(text_of(output, "output"));
    format::source_job job{.use = format::source_job::purpose::file,
                           .sources = read_sources(paths, count),
                           .targets = targets != nullptr ? targets : ""};
    for (const format::source_file& each : job.sources) {
      if (const auto old = os::status(path);
          old && old->stamp == os::status(each.path).value_or(os::file_status{}).stamp)
        core::fail("the module would overwrite its source '", each.path, "'");
    }
    or_default(options).apply("", job);
    const format::jit_result built = core::compile(job);
    std::fputs(built.log.c_str(), stderr);
    if (!os::replace_file(path, built.module, os::access::usual))
      core::fail("cannot write '", path, "': ", os::last_problem());
  });
}

void reach_module_retain(reach_module* self) {
  if (self != nullptr)
    ++self->owners;
}

void reach_module_destroy(reach_module* self) {
  if (self != nullptr && --self->owners == 0)
    delete self;
}

const char* reach_module_log(const reach_module* self) { return self == nullptr ? "" : self->log().c_str(); }

reach_status reach_module_find_kernel(reach_module* self, const char* name, reach_kernel** kernel) {
  return guarded([&] { required(kernel, "result") = &required(self, "module").find_kernel(text_of(name, "name")); });
}

reach_status reach_module_find_host_function(reach_module* self, const char* name, reach_host_function** function) {
  return guarded(
      [&] { required(function, "result") = &required(self, "module").find_host_function(text_of(name, "name")); });
}

reach_kernel* reach_module_kernel_at(reach_module* self, size_t index) {
  return self == nullptr ? nullptr : self->kernel_at(index);
}

reach_host_function* reach_module_host_function_at(reach_module* self, size_t index) {
  return self == nullptr ? nullptr : self->host_function_at(index);
}

const reach_signature* reach_kernel_signature(const reach_kernel* kernel) {
  return kernel == nullptr ? nullptr : &kernel->signature.get();
}

const reach_signature* reach_host_function_signature(const reach_host_function* function) {
  return function == nullptr ? nullptr : &function->signature.get();
}

reach_status reach_launch(reach_queue* queue, reach_kernel* kernel, const reach_grid* grid,
                          const reach_argument* arguments, size_t count) {
  return guarded([&] {
    core::kernel& code = *required(kernel, "kernel").code;
    core::check_types(code.description().signature.parameters, list_of(arguments, count), kernel->signature.text());
    std::array<const void*, 32> few;
    std::vector<const void*> many(count > few.size() ? count : 0);
    const void** addresses = many.empty() ? few.data() : many.data();
    std::ranges::transform(list_of(arguments, count), addresses, core::value_of);
    required(queue, "queue").launch(code, required(grid, "grid"), addresses);
  });
}

reach_status reach_host_function_call(reach_host_function* function, const reach_argument* arguments, size_t count,
                                      void* result, size_t result_size) {
  return guarded([&] {
    std::byte* room = result_size == 0 ? nullptr : &required(static_cast<std::byte*>(result), "result");
    required(function, "function").call(list_of(arguments, count), {room, result_size});
  });
}

reach_status reach_queue_call_host_function(reach_queue* queue, reach_host_function* function,
                                            const reach_argument* arguments, size_t count) {
  return guarded(
      [&] { required(queue, "queue").call(required(function, "function").bind(list_of(arguments, count))); });
}

reach_status reach_host_function_address(reach_host_function* function, reach_type result, const reach_type* parameters,
                                         size_t count, void (**address)()) {
  return guarded([&] {
    const format::host_function& described = required(function, "function").described;
    std::vector<reach_argument> arguments;
    arguments.reserve(count);
    for (std::size_t index = 0; index < count; ++index)
      arguments.push_back({(&required(parameters, "list of parameters"))[index], function, 0});
    core::check_types(described.signature.parameters, arguments, function->signature.text());
    if (!core::matches(described.result.value, result))
      core::fail("the result is ", core::describe(result), ", but the signature is ", function->signature.text());
    required(address, "result") = reinterpret_cast<void (*)()>(function->address);
  });
}

void reach_host_function_threw(reach_host_function* function) {
  if (function != nullptr)
    function->code->keep_loaded();
}

reach_status reach_function_compile(const char* type, const char* source, const reach_options* options,
                                    reach_function* function) {
  return guarded([&] {
    required(function, "result") =
        core::compile_function(text_of(type, "type"), text_of(source, "source"), or_default(options));
  });
}
