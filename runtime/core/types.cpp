#include "core/types.hpp"

#include "core/error.hpp"

#include <array>

namespace reach::core {

bool matches(const format::value_type& wanted, const reach_type& given) {
  // Whether an integer is signed changes nothing about how it is passed, and other languages do not say.
  const auto family = [](auto kind) {
    return static_cast<unsigned>(kind) == REACH_KIND_UNSIGNED ? unsigned{REACH_KIND_SIGNED}
                                                              : static_cast<unsigned>(kind);
  };
  return family(wanted.kind) == family(given.kind) && wanted.size == given.size &&
         (wanted.target_kind == format::value_kind::none || given.target_kind == REACH_KIND_NONE ||
          (family(wanted.target_kind) == family(given.target_kind) && wanted.target_size == given.target_size));
}

std::string describe(const reach_type& type) {
  constexpr std::array kinds{"void", "integer", "unsigned integer", "real", "bool", "pointer", "struct"};
  if (type.kind == REACH_KIND_NONE || type.kind >= kinds.size())
    return "nothing";
  if (type.kind == REACH_KIND_POINTER)
    return "a pointer" +
           (type.target_kind == REACH_KIND_NONE ? "" : " to " + describe({type.target_kind, type.target_size, 0, 0}));
  return concat(type.size == 8 ? "an " : "a ", type.size, "-byte ", kinds[type.kind]);
}

void check_types(std::span<const format::parameter> parameters, std::span<const reach_argument> arguments,
                 std::string_view text) {
  if (arguments.size() != parameters.size())
    fail("the number of arguments is ", arguments.size(), ", but the signature is ", text);
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const reach_argument& given = arguments[index];
    if (!matches(parameters[index].value, given.type))
      fail("argument ", index + 1, " is ", describe(given.type), ", but the signature is ", text);
    if (given.address == nullptr && given.type.size > sizeof given.bytes)
      fail("argument ", index + 1, " of ", text, " has no address");
  }
}

} // namespace reach::core
