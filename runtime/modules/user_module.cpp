#include "modules/user_module.hpp"

#include "config/json5.hpp"
#include "core/error.hpp"
#include "core/types.hpp"
#include "modules/jit.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>

using namespace reach;

namespace {

reach_parameter view_of(const format::parameter& source) {
  const auto number = [](auto value) { return static_cast<std::uint32_t>(value); };
  const format::value_type& type = source.value;
  return {source.name.c_str(),
          source.type.c_str(),
          {number(type.kind), number(type.size), number(type.target_kind), number(type.target_size)}};
}

/// Spaces do not count in a name.
std::string key_of(std::string_view name) {
  std::string key(name);
  std::erase(key, ' ');
  return key;
}

/// Whether it can be put in source as one name, with template arguments, and be nothing more.
bool is_template_name(std::string_view name) {
  int depth = 0;
  for (const char each : name) {
    depth += each == '(' ? 1 : each == ')' ? -1 : 0;
    if (depth < 0 || std::string_view(";{}#\"'\\/=\r\n%?").find(each) != std::string_view::npos)
      return false;
  }
  return depth == 0 && name.find('<') != std::string_view::npos && key_of(name).ends_with('>');
}

/// The module of a template's instance. Only the compiler can tell which file has the template, so each is tried.
std::string compile_instance(const format::source_job& whole, std::string_view name) {
  std::string errors;
  for (std::size_t index = whole.sources.size(); index-- != 0;) {
    format::source_job job = whole;
    job.use = format::source_job::purpose::instance;
    job.sources[index].text +=
        core::concat("\n\n#line 1 \"kernel name\"\nauto* ", format::instance_name, " = (&", name, ");\n");
    try {
      return core::compile(job).module;
    } catch (const core::error& problem) {
      if (problem.status() != REACH_COMPILE_ERROR || whole.sources.size() == 1)
        throw;
      errors += core::concat(errors.empty() ? "" : "\n", "looking in ", job.sources[index].path, ":\n", problem.what());
    }
  }
  throw core::error(errors, REACH_COMPILE_ERROR);
}

template <class Entries>
[[noreturn]] void fail_as_unknown(std::string_view name, const Entries& entries, std::string_view what) {
  std::vector<std::string_view> names;
  names.reserve(entries.size());
  for (const auto& each : entries)
    names.emplace_back(each.signature.get().name);
  config::expect_one_of(name, names, what);
  core::fail("the module has more than one ", what, " named '", name, "'; give each its own name");
}

void pack(const reach_host_function& function, std::span<const reach_argument> arguments, std::byte* block) {
  const std::vector<format::parameter>& parameters = function.described.signature.parameters;
  core::check_types(parameters, arguments, function.signature.text());
  if (function.thunk == nullptr)
    core::fail(function.signature.text(), " has values that cannot be copied as bytes, so only C++ can call it");
  for (std::size_t index = 0; index < arguments.size(); ++index)
    std::memcpy(block + parameters[index].offset, core::value_of(arguments[index]), parameters[index].value.size);
}

/// Room for a block of arguments, at any alignment.
std::byte* block_in(std::span<std::byte> room, const format::signature& signature) {
  void* start = room.data();
  std::size_t size = room.size();
  return static_cast<std::byte*>(std::align(signature.alignment, signature.size, start, size));
}

} // namespace

core::signature_view::signature_view(const format::signature& source, std::string text, const format::parameter* result)
    : text_(std::move(text)) {
  std::ranges::transform(source.parameters, std::back_inserter(parameters_), view_of);
  view_ = {source.name.c_str(), text_.c_str(), parameters_.data(), parameters_.size(),
           result != nullptr ? view_of(*result) : reach_parameter{"", "void", {}}};
}

reach_kernel::reach_kernel(std::shared_ptr<core::kernel> source)
    : code(std::move(source)),
      signature(code->description().signature, to_string(code->description().signature), nullptr) {}

reach_host_function::reach_host_function(format::host_function source, std::shared_ptr<core::host_code> owner)
    : described(std::move(source)), code(std::move(owner)), address(code->find(described.signature.symbol)),
      thunk(code->find(described.thunk)), signature(described.signature, to_string(described), &described.result) {}

std::function<const void*()> reach_host_function::bind(std::span<const reach_argument> arguments) const {
  const auto room = std::make_shared<std::vector<std::byte>>(described.signature.size + described.signature.alignment);
  std::byte* block = block_in(*room, described.signature);
  pack(*this, arguments, block);
  return [room, block, owner = code, run = reinterpret_cast<void (*)(std::byte*)>(thunk),
          result = described.result.offset] {
    owner->run([&] { run(block); });
    return block + result;
  };
}

void reach_host_function::call(std::span<const reach_argument> arguments, std::span<std::byte> result) const {
  if (result.size() != described.result.value.size)
    core::fail("there is room for a result of ", result.size(), " bytes, but the signature is ", signature.text());
  const auto give = [&](const void* bytes) {
    std::ranges::copy_n(static_cast<const std::byte*>(bytes), std::ssize(result), result.begin());
  };
  std::array<std::byte, 256> room;
  if (std::byte* block = block_in(room, described.signature)) {
    pack(*this, arguments, block);
    code->run([&] { reinterpret_cast<void (*)(std::byte*)>(thunk)(block); });
    give(block + described.result.offset);
  } else {
    give(bind(arguments)());
  }
}

namespace reach::core {

user_module::user_module(std::string_view bytes, std::string_view origin) { adopt(link_module(bytes, origin)); }

user_module::user_module(format::source_job job) : source_(std::move(job)) {
  format::jit_result built = compile(*source_);
  log_ = std::move(built.log);
  adopt(link_module(built.module, source_->sources.back().path));
}

void user_module::adopt(linked_module contents) {
  code_ = std::move(contents.code);
  for (format::host_function& each : contents.host_functions)
    host_functions_.emplace_back(std::move(each), code_);
  for (const std::shared_ptr<kernel>& each : contents.kernels)
    kernels_by_name_.emplace(key_of(each->name()), &kernels_.emplace_back(each));
}

reach_kernel& user_module::instantiate(std::string_view name) {
  const outer_symbols shared{[this](const std::string& symbol) { return code_->find(symbol); }, code_};
  reach_kernel& made = kernels_.emplace_back(link_module(compile_instance(*source_, name), name, shared).kernels.at(0));
  kernels_by_name_.emplace(key_of(name), &made);
  return made;
}

reach_kernel& user_module::find_kernel(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const auto [first, end] = kernels_by_name_.equal_range(key_of(name));
  if (std::distance(first, end) == 1)
    return *first->second;
  if (first == end && source_ && is_template_name(name))
    return instantiate(name);
  fail_as_unknown(name, kernels_, "kernel");
}

reach_host_function& user_module::find_host_function(std::string_view name) {
  const auto is_named = [key = key_of(name)](const reach_host_function& each) {
    return key_of(each.described.signature.name) == key;
  };
  if (std::ranges::count_if(host_functions_, is_named) != 1)
    fail_as_unknown(name, host_functions_, "host function");
  return *std::ranges::find_if(host_functions_, is_named);
}

reach_kernel* user_module::kernel_at(std::size_t index) {
  const std::scoped_lock lock(mutex_);
  return index < kernels_.size() ? &kernels_[index] : nullptr;
}

} // namespace reach::core
