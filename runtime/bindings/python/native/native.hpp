// reach._native: the parts of the Python package that must be fast, or that C code calls back.
#pragma once

#define Py_LIMITED_API 0x030B0000 // NOLINT(readability-identifier-naming): one build serves Python 3.11 and later.
#include <Python.h>

namespace reach::python {

/// Unwinds to the function that Python called, once an exception is set there.
struct raised {};

template <class... Details>
[[noreturn]] void raise(PyObject* type, const char* format, Details... details) {
  PyErr_Format(type, format, details...);
  throw raised();
}

/// For results whose failure looks like a value.
template <class T>
T checked(T result) {
  if ((result == T{} || result == (T)-1) && PyErr_Occurred() != nullptr) // NOLINT(modernize-avoid-c-style-cast)
    throw raised();
  return result;
}

template <class T>
T* address_in(PyObject* number) {
  return static_cast<T*>(checked(PyLong_AsVoidPtr(number)));
}

// reach/_native.pyi describes their parameters.
PyObject* launch(PyObject* const* given);
PyObject* call(PyObject* const* given);
PyObject* export_tensor(PyObject* const* given);
PyObject* import_tensor(PyObject* const* given);

} // namespace reach::python
