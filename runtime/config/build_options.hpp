#pragma once

#include "format/jit.hpp"

#include <reach/reach.h>

#include <map>

namespace reach::core {

class build_options {
public:
  build_options() = default;
  /// Such as "{defines: {N: 3}, include_paths: ['lib'], modes: {cuda: {flags: ['-O3']}}}".
  explicit build_options(std::string_view configuration);

  /// What is defined this way replaces what the configuration has for any mode.
  void define(std::string_view name, std::string_view text);
  void define(std::string_view name, const reach_argument& number);
  void add_include_path(std::string_view path);
  void add_flag(std::string_view flag) { common_.flags.emplace_back(flag); }
  void add_entry(std::string_view name) { common_.entries.emplace_back(name); }

  /// Fills in a job's flags, definitions and entries.
  void apply(std::string_view mode, format::source_job& job) const;

  struct settings {
    std::map<std::string, std::string, std::less<>> definitions;
    std::vector<std::string> flags;
    std::vector<std::string> entries;
  };

private:
  settings common_;
  std::map<std::string, settings, std::less<>> by_mode_;
};

} // namespace reach::core
