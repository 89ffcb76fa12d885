#include "modules/functions.hpp"

#include "core/error.hpp"
#include "modules/dependencies.hpp"
#include "modules/jit.hpp"
#include "modules/linked_module.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace reach::core {
namespace {

struct body {
  std::shared_ptr<kernel> for_kernels; ///< It keeps the host code loaded.
  void (*for_host)(void*);
};

struct registry {
  std::mutex mutex;
  std::map<std::uint64_t, body> bodies;
};

registry& known() {
  static auto& all = *new registry;
  return all;
}

std::string file_for(std::string_view type, std::string_view source) {
  if (source.starts_with("\xEF\xBB\xBF"))
    source.remove_prefix(3);
  const std::size_t start = source.find_first_not_of(" \t\r\n");
  const bool is_lambda = start != std::string_view::npos && source[start] == '[';
  const std::string own_lines = concat("\n#line 1 \"function\"\n", source, "\n");
  // The user's macros come first, so every name that is not for the user to see has Reach's prefix.
  const std::string expression =
      concat("[]<class reach_x = reach_none, class reach_y = reach_none, class reach_z = reach_none, "
             "class reach_w = reach_none>(reach_x&& x = {}, reach_y&& y = {}, reach_z&& z = {}, reach_w&& w = {}) {"
             " using namespace std; return (",
             own_lines, "); }");
  const char* definition = "(const reach_frame* reach_call) { reach_call->run(reach_callable); }\n";
  return concat("using reach_none = reach::detail::no_parameter;\n",
                "using reach_frame = reach::detail::function_frame<", type, ">;\n",
                "static constexpr auto reach_callable = (", is_lambda ? own_lines : expression, ");\n",
                "[[reach::kernel]] void ", format::function_body_name, definition, "[[reach::host]] void ",
                format::function_host_name, definition);
}

body link_body(std::string_view bytes) {
  const linked_module contents = link_module(bytes, "a reach::function");
  const auto inlined = std::ranges::find(contents.kernels, format::function_body_name, &kernel::name);
  const auto host = std::ranges::find(contents.host_functions, format::function_host_name,
                                      [](const auto& each) { return each.signature.name; });
  if (inlined == contents.kernels.end() || host == contents.host_functions.end())
    fail("cannot compile the function: its source or its options redefine a name that starts with 'reach_'");
  return {*inlined, reinterpret_cast<void (*)(void*)>(contents.code->find(host->signature.symbol))};
}

} // namespace

reach_function compile_function(std::string_view type, std::string_view source, const build_options& options) {
  format::source_job job{.use = format::source_job::purpose::function,
                         .sources = {{"reach-function.cpp", file_for(type, source)}},
                         .targets = "x86-64"};
  options.apply("", job);
  const std::string bytes = compile(job).module;
  // Equal code has an equal id in every process, so kernels that inline it are found in the cache.
  const std::string hash = digest(bytes);
  std::uint64_t id = 0;
  std::from_chars(hash.data(), hash.data() + 15, id, 16);
  ++id;

  const std::scoped_lock lock(known().mutex);
  auto found = known().bodies.find(id);
  if (found == known().bodies.end())
    found = known().bodies.emplace(id, link_body(bytes)).first;
  return {id, found->second.for_host};
}

const kernel* find_function(std::uint64_t id) {
  const std::scoped_lock lock(known().mutex);
  const auto found = known().bodies.find(id);
  return found == known().bodies.end() ? nullptr : found->second.for_kernels.get();
}

} // namespace reach::core
