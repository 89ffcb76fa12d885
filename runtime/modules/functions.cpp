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

struct registry {
  std::mutex mutex;
  std::map<std::uint64_t, linked_module> bodies;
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
  const std::string expression = concat("[]<class X = none, class Y = none, class Z = none, class W = none>(X&& x = "
                                        "{}, Y&& y = {}, Z&& z = {}, W&& w = {}) {"
                                        " using namespace std; return (",
                                        own_lines, "); }");
  return concat("using none = reach::detail::no_parameter;\nusing reach_frame = reach::detail::function_frame<", type,
                ">;\n", "static constexpr auto reach_callable = (", is_lambda ? own_lines : expression, ");\n",
                "[[reach::kernel]] void ", format::function_body_name,
                "(const reach_frame* frame) { frame->run(reach_callable); }\n", "[[reach::host]] void ",
                format::function_host_name, "(const reach_frame* frame) { frame->run(reach_callable); }\n");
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
    found = known().bodies.emplace(id, link_module(bytes, "a reach::function")).first;
  const linked_module& body = found->second;
  const auto host = std::ranges::find(body.host_functions, format::function_host_name,
                                      [](const auto& each) { return each.signature.name; });
  return {id, reinterpret_cast<void (*)(void*)>(body.code->find(host->signature.symbol))};
}

const kernel* find_function(std::uint64_t id) {
  const std::scoped_lock lock(known().mutex);
  const auto found = known().bodies.find(id);
  if (found == known().bodies.end())
    return nullptr;
  return std::ranges::find(found->second.kernels, format::function_body_name, &kernel::name)->get();
}

} // namespace reach::core
