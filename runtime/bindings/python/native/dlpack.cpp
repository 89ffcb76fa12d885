// The capsules of DLPack 1, and of the protocol before it.
#include "native.hpp"

#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

namespace reach::python {
namespace {

struct tensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device_id;
  std::int32_t rank;
  std::uint8_t type_code;
  std::uint8_t type_bits;
  std::uint16_t type_lanes;
  std::int64_t* shape;
  std::int64_t* strides;
  std::uint64_t byte_offset;
};

constexpr std::uint64_t read_only_flag = 1;

struct unversioned {
  static constexpr const char* name = "dltensor";
  static constexpr const char* used_name = "used_dltensor";
  static constexpr std::uint32_t major = 1;
  static constexpr std::uint64_t flags = 0;

  tensor contents{};
  void* context = nullptr;
  void (*deleter)(unversioned*) = nullptr;
};

struct versioned {
  static constexpr const char* name = "dltensor_versioned";
  static constexpr const char* used_name = "used_dltensor_versioned";

  std::uint32_t major = 1;
  std::uint32_t minor = 0;
  void* context = nullptr;
  void (*deleter)(versioned*) = nullptr;
  std::uint64_t flags = 0;
  tensor contents{};
};

/// Only a capsule that no consumer has renamed still owns its tensor.
template <class Managed>
void delete_unless_used(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, Managed::name) == 0)
    return;
  if (auto* managed = static_cast<Managed*>(PyCapsule_GetPointer(capsule, Managed::name)); managed->deleter != nullptr)
    managed->deleter(managed);
}

template <class Managed>
PyObject* exported(Managed managed, PyObject* const* given) {
  struct storage {
    Managed managed;
    PyObject* owner;
    std::vector<std::int64_t> shape;
    std::vector<std::int64_t> strides;
  };
  const auto rank = static_cast<std::size_t>(checked(PyTuple_Size(given[4])));
  auto kept = std::make_unique<storage>(managed, given[0], std::vector<std::int64_t>(rank));
  kept->strides.resize(rank);
  std::int64_t stride = 1;
  for (std::size_t d = rank; d-- != 0; stride *= kept->shape[d]) {
    kept->shape[d] = checked(PyLong_AsLongLong(PyTuple_GetItem(given[4], static_cast<Py_ssize_t>(d))));
    kept->strides[d] = stride;
  }
  tensor& contents = kept->managed.contents;
  contents = {.data = address_in<void>(given[1]),
              .rank = static_cast<std::int32_t>(rank),
              .type_lanes = 1,
              .shape = kept->shape.data(),
              .strides = kept->strides.data()};
  if (PyArg_ParseTuple(given[2], "ii", &contents.device_type, &contents.device_id) == 0 ||
      PyArg_ParseTuple(given[3], "bb", &contents.type_code, &contents.type_bits) == 0)
    throw raised();
  kept->managed.context = kept.get();
  // A consumer may call this on any thread, and after Python has ended.
  kept->managed.deleter = [](Managed* self) {
    const std::unique_ptr<storage> finished(static_cast<storage*>(self->context));
    if (Py_IsInitialized() == 0)
      return;
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF(finished->owner);
    PyGILState_Release(state);
  };
  PyObject* capsule = checked(PyCapsule_New(&kept->managed, Managed::name, delete_unless_used<Managed>));
  Py_INCREF(given[0]);
  std::ignore = kept.release();
  return capsule;
}

PyObject* tuple_of(const std::int64_t* numbers, std::int32_t count) {
  PyObject* tuple = PyTuple_New(numbers == nullptr ? 0 : count);
  for (std::int32_t index = 0; tuple != nullptr && numbers != nullptr && index < count; ++index)
    PyTuple_SetItem(tuple, index, PyLong_FromLongLong(numbers[index]));
  return tuple;
}

template <class Managed>
PyObject* imported(PyObject* capsule) {
  auto* managed = static_cast<Managed*>(checked(PyCapsule_GetPointer(capsule, Managed::name)));
  if (managed->major != 1)
    raise(PyExc_BufferError, "the tensor is of DLPack %u, and Reach reads DLPack 1", managed->major);
  PyObject* keeper = checked(PyCapsule_New(managed, Managed::name, delete_unless_used<Managed>));
  PyCapsule_SetName(capsule, Managed::used_name);
  const tensor& contents = managed->contents;
  return Py_BuildValue("NK(iii)NNN", keeper, reinterpret_cast<std::uintptr_t>(contents.data) + contents.byte_offset,
                       contents.type_code, contents.type_bits, contents.type_lanes,
                       tuple_of(contents.shape, contents.rank), tuple_of(contents.strides, contents.rank),
                       PyBool_FromLong(static_cast<long>(managed->flags & read_only_flag)));
}

} // namespace

PyObject* export_tensor(PyObject* const* given) {
  const bool is_read_only = given[5] == Py_True;
  if (given[6] == Py_True)
    return exported(versioned{.flags = is_read_only ? read_only_flag : 0}, given);
  if (is_read_only)
    raise(PyExc_BufferError, "only DLPack 1 or later can share a read-only array");
  return exported(unversioned{}, given);
}

PyObject* import_tensor(PyObject* const* given) {
  return PyCapsule_IsValid(given[0], versioned::name) != 0 ? imported<versioned>(given[0])
                                                           : imported<unversioned>(given[0]);
}

} // namespace reach::python
