// Makes the bytes of a module ready to run.
#pragma once

#include "core/error.hpp"
#include "core/os.hpp"
#include "format/module.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <unordered_map>

namespace reach::core {

class kernel;

/// Symbols from outside a module. They come before its own, so that an instance shares its parent's variables.
struct outer_symbols {
  std::function<void*(const std::string&)> find; ///< Gives null for one that it does not have.
  std::shared_ptr<void> owner;                   ///< Keeps those addresses valid.
};

/// A module's loaded host code.
class host_code {
public:
  host_code(const format::module& contents, std::shared_ptr<void> outer_owner);
  /// Null if it has no such symbol.
  [[nodiscard]] void* find(const std::string& name) const;
  /// For the rest of the process.
  void keep_loaded();

  /// Runs some of this code, and turns its exception into a core::error. The exception's class may be the module's own,
  /// so it must not outlive the module.
  template <class Call>
  void run(const Call& call) const {
    try {
      call();
    } catch (...) {
      fail_with_exception();
    }
  }

private:
  [[noreturn]] void fail_with_exception() const;
  std::shared_ptr<void> outer_owner_;
  std::optional<os::loaded_code> object_;
  std::unordered_map<std::string, void*> symbols_;
};

struct linked_module {
  std::shared_ptr<host_code> code;
  std::vector<std::shared_ptr<kernel>> kernels;
  std::vector<format::host_function> host_functions;
};

/// `origin` names the bytes in errors. The constructors of its globals run, unless `outer` has all that it needs.
linked_module link_module(std::string_view bytes, std::string_view origin, const outer_symbols& outer = {});

} // namespace reach::core
