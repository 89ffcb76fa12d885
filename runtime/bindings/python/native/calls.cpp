// Turns Python's numbers and Reach's arrays into arguments of the C interface.
#include "native.hpp"

#include <reach/reach.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

namespace reach::python {
namespace {

reach_argument integer_argument(PyObject* number, const reach_signature& signature, std::size_t index) {
  const reach_parameter& parameter = signature.parameters[index];
  const bool is_signed = parameter.type.kind == REACH_KIND_SIGNED;
  const std::uint64_t bits =
      is_signed ? static_cast<std::uint64_t>(PyLong_AsLongLong(number)) : PyLong_AsUnsignedLongLong(number);
  const unsigned unused = 64 - (8 * parameter.type.size);
  const std::uint64_t kept = is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused)
                                       : bits << unused >> unused;
  if (kept != bits || (bits == ~0ULL && PyErr_Occurred() != nullptr)) {
    PyErr_Clear();
    raise(PyExc_OverflowError, "%S does not fit argument %zu of %s", number, index + 1, signature.text);
  }
  return {parameter.type, nullptr, bits};
}

/// A number that does not suit its parameter goes as what it is, so that the runtime's error shows the signature.
reach_argument number_argument(PyObject* number, const reach_signature& signature, std::size_t index) {
  const reach_type wanted = index < signature.parameter_count ? signature.parameters[index].type : reach_type{};
  if (wanted.kind == REACH_KIND_REAL || PyFloat_Check(number)) {
    const double value = checked(PyFloat_AsDouble(number));
    return wanted.kind == REACH_KIND_REAL && wanted.size == sizeof(float) ? reach_float(static_cast<float>(value))
                                                                          : reach_double(value);
  }
  if ((wanted.kind == REACH_KIND_SIGNED || wanted.kind == REACH_KIND_UNSIGNED) && wanted.size <= sizeof(std::int64_t))
    return integer_argument(number, signature, index);
  const bool is_true = number == Py_True;
  return PyBool_Check(number) ? reach_value(REACH_KIND_BOOL, &is_true, sizeof is_true) : reach_int64(0);
}

std::optional<reach_argument> unpacked(PyObject* packed) {
  if (packed == nullptr || !PyBytes_CheckExact(packed) || PyBytes_Size(packed) != sizeof(reach_argument))
    return std::nullopt;
  reach_argument argument{};
  std::memcpy(&argument, PyBytes_AsString(packed), sizeof argument);
  return argument;
}

/// Nothing unless it is an array that is ready for the queue with these shortcuts.
std::optional<reach_argument> array_argument(PyObject* array, PyObject* shortcuts) {
  static PyObject* const name = PyUnicode_InternFromString("_ready");
  PyObject* ready = PyObject_GetAttr(array, name);
  if (ready == nullptr) {
    PyErr_Clear();
    return std::nullopt;
  }
  const bool is_ready = PyTuple_CheckExact(ready) && PyTuple_Size(ready) == 2 && PyTuple_GetItem(ready, 0) == shortcuts;
  const std::optional<reach_argument> argument = unpacked(is_ready ? PyTuple_GetItem(ready, 1) : nullptr);
  Py_DECREF(ready);
  return argument;
}

/// `shortcuts` is null in a call whose arguments are all packed.
std::optional<reach_argument> object_argument(PyObject* value, PyObject* shortcuts) {
  if (shortcuts == nullptr)
    return unpacked(value);
  PyObject* pack = PyDict_GetItem(shortcuts, reinterpret_cast<PyObject*>(Py_TYPE(value)));
  if (pack == nullptr)
    return array_argument(value, shortcuts);
  PyObject* packed = checked(PyObject_CallFunctionObjArgs(pack, value, nullptr));
  const std::optional<reach_argument> argument = unpacked(packed);
  Py_DECREF(packed);
  return argument;
}

std::optional<std::vector<reach_argument>> arguments_for(const reach_signature& signature, PyObject* values,
                                                         PyObject* shortcuts) {
  std::vector<reach_argument> arguments(static_cast<std::size_t>(checked(PyTuple_Size(values))));
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    PyObject* value = PyTuple_GetItem(values, static_cast<Py_ssize_t>(index));
    const std::optional<reach_argument> argument = PyLong_Check(value) || PyFloat_Check(value)
                                                       ? number_argument(value, signature, index)
                                                       : object_argument(value, shortcuts);
    if (!argument)
      return std::nullopt;
    arguments[index] = *argument;
  }
  return arguments;
}

std::uint64_t size_in(PyObject* number, const char* what) {
  const long long size = checked(PyLong_AsLongLong(number));
  if (size < 0)
    raise(PyExc_ValueError, "%s cannot be negative, but is %lld", what, size);
  return static_cast<std::uint64_t>(size);
}

void read_extent(PyObject* sizes, const char* what, std::uint64_t (&extent)[3]) {
  const bool is_tuple = PyTuple_Check(sizes);
  const Py_ssize_t count = is_tuple ? PyTuple_Size(sizes) : 1;
  if (count < 1 || count > 3)
    raise(PyExc_ValueError, "%s has 1 to 3 dimensions, not %zd", what, count);
  for (Py_ssize_t d = 0; d < 3; ++d)
    extent[d] = d < count ? size_in(is_tuple ? PyTuple_GetItem(sizes, d) : sizes, what) : 1;
}

/// Other threads run meanwhile, since a launch on the host lasts as long as its kernel.
template <class Call>
PyObject* status_of(const Call& call) {
  PyThreadState* state = PyEval_SaveThread();
  const reach_status status = call();
  PyEval_RestoreThread(state);
  return PyLong_FromLong(status);
}

} // namespace

PyObject* launch(PyObject* const* given) {
  auto* queue = address_in<reach_queue>(given[0]);
  auto* kernel = address_in<reach_kernel>(given[1]);
  reach_grid grid{};
  read_extent(given[2], "the range", grid.items);
  if (given[3] != Py_None)
    read_extent(given[3], "the group size", grid.group);
  grid.local_bytes = size_in(given[4], "local_bytes");
  const auto arguments =
      arguments_for(*reach_kernel_signature(kernel), given[5], given[6] == Py_None ? nullptr : given[6]);
  if (!arguments)
    return PyLong_FromLong(-1);
  return status_of([&] { return reach_launch(queue, kernel, &grid, arguments->data(), arguments->size()); });
}

PyObject* call(PyObject* const* given) {
  auto* function = address_in<reach_host_function>(given[0]);
  void* result = address_in<void>(given[2]);
  const std::size_t result_size = size_in(given[3], "the result's size");
  const auto arguments = arguments_for(*reach_host_function_signature(function), given[1], nullptr);
  if (!arguments)
    raise(PyExc_TypeError, "the arguments are not packed");
  return status_of(
      [&] { return reach_host_function_call(function, arguments->data(), arguments->size(), result, result_size); });
}

} // namespace reach::python
