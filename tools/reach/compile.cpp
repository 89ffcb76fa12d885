#include "commands.hpp"

#include <reach/reach.hpp>

#include <algorithm>
#include <filesystem>

void reach::tool::compile(arguments given) {
  constexpr std::string_view flags_with_values[] = {"-I",       "-D",      "-U",       "-L",
                                                    "-isystem", "-iquote", "-include", "-Xclang"};
  compile_options options;
  std::vector<const char*> sources;
  std::string output;
  std::string targets;
  for (auto word = given.begin(); word != given.end(); ++word) {
    const auto next = [&]() -> const std::string& {
      if (word + 1 == given.end())
        throw error("'" + *word + "' needs a value");
      return *++word;
    };
    const std::string name = word->substr(0, word->find('='));
    const auto value = [&] { return name.size() < word->size() ? word->substr(name.size() + 1) : next(); };
    if (*word == "-o") {
      output = next();
    } else if (name == "--reach-targets" || name == "--target") {
      targets += (targets.empty() ? "" : ",") + value();
    } else if (name == "--entry") {
      options.entry(value());
    } else if (word->starts_with("-D")) {
      const std::string macro = *word == "-D" ? next() : word->substr(2);
      const std::size_t equals = macro.find('=');
      options.define(macro.substr(0, equals), equals == std::string::npos ? "1" : macro.substr(equals + 1));
    } else if (std::ranges::find(flags_with_values, *word) != std::end(flags_with_values)) {
      options.flag(*word);
      options.flag(next());
    } else if (word->starts_with('-')) {
      options.flag(*word);
    } else {
      sources.push_back(word->c_str());
    }
  }
  if (sources.empty())
    throw error("'reach compile' needs a source file");
  if (output.empty())
    output = std::filesystem::path(sources.front()).filename().replace_extension("rmod");
  detail::check(reach_module_write(sources.data(), sources.size(), options.handle(), targets.c_str(), output.c_str()));
}
