// Catching what the standard library throws.
#pragma once
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
inline double run(int i, const double* in) {
  try {
    const std::variant<int, double> v = i % 6 == 0 ? std::variant<int, double>(i) : in[0];
    const std::optional<double> o = i % 6 == 1 ? std::nullopt : std::optional(std::get<double>(v));
    const std::function<double()> f = i % 6 == 2 ? std::function<double()>() : [&] { return o.value(); };
    if (i % 6 == 3)
      throw std::runtime_error("item " + std::to_string(i) + " is not welcome here");
    return f() + std::stoi(i % 6 == 4 ? "none" : "42");
  } catch (const std::bad_variant_access&) {
    return -1;
  } catch (const std::bad_optional_access&) {
    return -2;
  } catch (const std::bad_function_call&) {
    return -3;
  } catch (const std::runtime_error& e) {
    return static_cast<double>(std::string(e.what()).find("not"));
  } catch (const std::logic_error&) {
    return -4;
  }
}
