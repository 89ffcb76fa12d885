// Turns a typed launch into a call of the C interface, with the plugin or without it.
#pragma once

#include <reach/attributes.hpp>
#include <reach/builtins.h>
#include <reach/runtime/grid.hpp>

#include <exception>
#include <type_traits>
#include <typeinfo>

namespace reach::detail {

/// The kernel behind the launch of a lambda or functor.
template <class Callable, class... Arguments>
[[reach::kernel]] void invoke(Callable callable, Arguments... arguments) {
  callable(arguments...);
}

/// The kernel behind parallel_for. It passes as many ids as the callable takes.
template <class Callable>
[[reach::kernel]] void for_each_item(Callable callable) {
  using id = std::size_t;
  if constexpr (std::is_invocable_v<Callable&, id>)
    callable(reach_builtin_global_id(0));
  else if constexpr (std::is_invocable_v<Callable&, id, id>)
    callable(reach_builtin_global_id(0), reach_builtin_global_id(1));
  else
    callable(reach_builtin_global_id(0), reach_builtin_global_id(1), reach_builtin_global_id(2));
}

template <class Item>
void run_plain_item(const void* closure) noexcept {
#ifdef __cpp_exceptions
  try {
    (*static_cast<const Item*>(closure))();
  } catch (const std::exception& problem) {
#ifdef __cpp_rtti
    reach_plain_item_threw(typeid(problem).name(), problem.what());
#else
    reach_plain_item_threw("", problem.what());
#endif
  } catch (...) {
    reach_plain_item_threw("", "");
  }
#else
  (*static_cast<const Item*>(closure))();
#endif
}

/// HasPlugin keeps the two kinds of launch apart where one program links both.
template <auto Kernel, bool HasPlugin, class Function = decltype(Kernel)>
struct launcher {
  static_assert(sizeof(Function) == 0, "a kernel is a function that returns void");
};

template <auto Kernel, bool HasPlugin, class... Parameters, bool Noexcept>
struct launcher<Kernel, HasPlugin, void (*)(Parameters...) noexcept(Noexcept)> {
  // References, so that the runtime sees the caller's own objects and can tell one that points into itself.
  static void launch(reach_queue* queue, const reach_grid& shape, const std::remove_cvref_t<Parameters>&... arguments) {
    if constexpr (HasPlugin) {
      const void* const addresses[] = {static_cast<const void*>(__builtin_addressof(arguments))..., nullptr};
      check(reach_launch_record(queue, reach_builtin_kernel_record(reinterpret_cast<void (*)()>(Kernel)), &shape,
                                addresses));
    } else if (reach_queue_is_recording(queue) != 0) {
      auto* kept = new auto([=] { Kernel(arguments...); });
      using item = std::remove_pointer_t<decltype(kept)>;
      check(reach_record_plain(queue, &shape, run_plain_item<item>, kept, sizeof(item),
                               [](void* closure) { delete static_cast<item*>(closure); }));
    } else {
      const auto item = [&] { Kernel(arguments...); };
      check(reach_launch_plain(queue, &shape, run_plain_item<decltype(item)>, &item));
    }
  }
};

} // namespace reach::detail
