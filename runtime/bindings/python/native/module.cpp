#include "native.hpp"

#include <array>
#include <new>

namespace reach::python {
namespace {

template <auto Function, Py_ssize_t Count>
PyObject* guarded(PyObject* /*module*/, PyObject* const* given, Py_ssize_t count) noexcept {
  try {
    if (count != Count)
      raise(PyExc_TypeError, "it takes %zd arguments, not %zd", Count, count);
    return Function(given);
  } catch (const raised&) {
    return nullptr;
  } catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
  }
}

template <auto Function, Py_ssize_t Count>
PyMethodDef method(const char* name) {
  // Python's table has one type for functions of every convention.
  auto* untyped = reinterpret_cast<void (*)()>(guarded<Function, Count>);
  return {name, reinterpret_cast<PyCFunction>(untyped), METH_FASTCALL, nullptr};
}

} // namespace
} // namespace reach::python

PyMODINIT_FUNC PyInit__native() { // NOLINT(bugprone-reserved-identifier): Python chooses the name.
  using namespace reach::python;
  static std::array methods{method<launch, 7>("launch"), method<call, 4>("call"),
                            method<export_tensor, 7>("export_tensor"), method<import_tensor, 1>("import_tensor"),
                            PyMethodDef{}};
  static PyModuleDef definition{
      .m_base = PyModuleDef_HEAD_INIT, .m_name = "reach._native", .m_size = -1, .m_methods = methods.data()};
  return PyModule_Create(&definition);
}
