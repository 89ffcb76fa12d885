// Compares a driver's own table of a vendor's functions and constants with the vendor's header.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <type_traits>

/// Whether two types travel alike. Pointers to numbers must point to numbers of one size.
template <class Ours, class Theirs>
constexpr bool is_passed_alike() {
  using our_target = std::remove_pointer_t<Ours>;
  using their_target = std::remove_pointer_t<Theirs>;
  if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs> && std::is_scalar_v<our_target> &&
                std::is_scalar_v<their_target>)
    return is_passed_alike<our_target, their_target>();
  else
    return sizeof(Ours) == sizeof(Theirs) && std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
}

template <class Signature>
struct declared_as;

template <class Result, class... Ours>
struct declared_as<Result(Ours...)> {
  /// Only an overload with as many parameters is considered.
  template <class TheirResult, class... Theirs>
    requires(sizeof...(Theirs) == sizeof...(Ours))
  static constexpr bool matches(TheirResult (* /*function*/)(Theirs...)) {
    return is_passed_alike<Result, TheirResult>() && (is_passed_alike<Ours, Theirs>() && ...);
  }
};

#define CHECK_SYMBOL(member, name, signature) static_assert(declared_as<signature>::matches(&(name)));
#define CHECK_CONSTANT(member, name, value) EXPECT_EQ((std::uintptr_t)(name), std::uintptr_t{value}) << #name;
