// Devices and halos for programs that use MPI. <reach/reach.hpp> does not include it.
#pragma once

#include <reach/runtime/buffer.hpp>

#include <mpi.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <string>
#include <tuple>
#include <vector>

namespace reach::mpi {
namespace detail {

using reach::detail::raise;

inline void check(int code) {
  if (code == MPI_SUCCESS)
    return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(code, text.data(), &length);
  raise(error(std::string("MPI failed: ") + text.data()));
}

/// The `width` layers of a view that start at some index of one axis.
template <class View>
struct slab {
  View view;
  std::array<std::size_t, View::rank> sizes{};
  std::size_t axis;

  slab(const View& whole, std::size_t across, std::size_t width) : view(whole), axis(across) {
    for (std::size_t d = 0; d != View::rank; ++d)
      sizes[d] = d == axis ? width : view.extent(d);
  }

  [[nodiscard]] std::size_t size() const {
    std::size_t product = 1;
    for (const std::size_t each : sizes)
      product *= each;
    return product;
  }

  [[nodiscard]] decltype(auto) element(std::size_t start, std::size_t nth) const {
    std::array<std::size_t, View::rank> index{};
    for (std::size_t d = View::rank; d-- != 0; nth /= sizes[d])
      index[d] = (nth % sizes[d]) + (d == axis ? start : 0);
    return std::apply(view, index);
  }
};

} // namespace detail

/// The caller's number among the ranks of `ranks` that are on its machine. Every rank must call it.
inline int local_rank(MPI_Comm ranks = MPI_COMM_WORLD) {
  MPI_Comm machine = MPI_COMM_NULL;
  detail::check(MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
  int rank = 0;
  const int code = MPI_Comm_rank(machine, &rank);
  MPI_Comm_free(&machine);
  detail::check(code);
  return rank;
}

/// Deals the devices of the preferred device's driver out to the ranks of each machine. A $REACH_DEVICE with a number
/// or a configuration is taken as it is. Every rank must call it.
template <bool HasPlugin = REACH_HAS_PLUGIN>
device local_device(MPI_Comm ranks = MPI_COMM_WORLD) {
  const auto turn = static_cast<std::size_t>(local_rank(ranks));
  const device preferred = device::preferred<HasPlugin>();
  const char* named = std::getenv("REACH_DEVICE");
  if (preferred.info().is_host != 0 || (named != nullptr && std::strchr(named, ':') != nullptr))
    return preferred;
  const std::string driver = preferred.id().substr(0, preferred.id().find(':') + 1);
  std::vector<device> alike;
  for (const device each : device::all()) {
    if (each.id().starts_with(driver) && each.info().is_gpu == preferred.info().is_gpu)
      alike.push_back(each);
  }
  return alike[turn % alike.size()];
}

/// Fills the outer layers of each rank's block of a field from the neighbouring ranks' blocks.
template <class T>
class halo {
  static_assert(std::is_trivially_copyable_v<T>, "a halo's elements are sent as bytes");

public:
  /// `ranks` comes from MPI_Cart_create, and its dimension d divides axis d of the field. Every rank must call this.
  /// The queue must outlive it.
  halo(queue& on, MPI_Comm ranks, std::size_t width = 1) : queue_(on), width_(width) {
    int topology = MPI_UNDEFINED;
    detail::check(MPI_Topo_test(ranks, &topology));
    if (topology != MPI_CART)
      detail::raise(error("a halo needs a communicator from MPI_Cart_create"));
    detail::check(MPI_Cartdim_get(ranks, &axes_));
    // With a communicator of its own, its messages cannot match the program's.
    detail::check(MPI_Comm_dup(ranks, &ranks_));
    MPI_Comm_set_errhandler(ranks_, MPI_ERRORS_RETURN);
  }
  halo(const halo&) = delete;
  halo& operator=(const halo&) = delete;
  ~halo() {
    if (int is_finalised = 0; MPI_Finalized(&is_finalised) == MPI_SUCCESS && is_finalised == 0)
      MPI_Comm_free(&ranks_);
  }

  /// `block` is any view that can be written, with `width` layers at both ends of each divided axis. Corners are filled
  /// too, and layers with no neighbour are left alone. Every rank must call it. It waits, as queue::wait does.
  template <bool HasPlugin = REACH_HAS_PLUGIN, class View>
  void exchange(const View& block) {
    const auto axes = static_cast<std::size_t>(axes_);
    if (axes > View::rank)
      detail::raise(
          error("the ranks divide " + std::to_string(axes) + " axes, but the view has " + std::to_string(View::rank)));
    for (std::size_t axis = 0; axis != axes; ++axis) {
      if (block.extent(axis) / 3 < width_)
        detail::raise(error("axis " + std::to_string(axis) + " has " + std::to_string(block.extent(axis)) +
                            " elements, and a halo of width " + std::to_string(width_) + " needs three times that"));
    }
    // Each axis sends what the earlier ones have received, which is how corners travel.
    for (std::size_t axis = 0; axis != axes; ++axis)
      exchange_across<HasPlugin>(detail::slab(block, axis, width_));
  }

private:
  template <bool HasPlugin, class Slab>
  void exchange_across(const Slab& slab) {
    std::array<int, 2> neighbours{};
    detail::check(MPI_Cart_shift(ranks_, static_cast<int>(slab.axis), 1, neighbours.data(), &neighbours[1]));
    const std::size_t size = slab.size();
    if (size == 0 || neighbours == std::array{MPI_PROC_NULL, MPI_PROC_NULL})
      return;
    if (size > INT_MAX / sizeof(T))
      detail::raise(error("a halo cannot send more than 2 GiB to one neighbour"));
    if (sent_.size() < 2 * size) {
      sent_ = buffer<T>(queue_, 2 * size, uninitialized, memory::pinned);
      received_ = buffer<T>(queue_, 2 * size, uninitialized, memory::pinned);
    }

    const std::size_t end = slab.view.extent(slab.axis);
    queue_.template parallel_for<HasPlugin>(
        grid{{size, 2}},
        [slab, size, to = sent_.data(), starts = std::array{width_, end - (2 * width_)}](
            std::size_t nth, std::size_t side) { to[(side * size) + nth] = slab.element(starts[side], nth); });
    queue_.wait();
    for (const int side : {0, 1})
      shift(side, size, neighbours);
    const std::array has{neighbours[0] != MPI_PROC_NULL, neighbours[1] != MPI_PROC_NULL};
    queue_.template parallel_for<HasPlugin>(
        grid{{size, 2}}, [slab, size, has, from = received_.data(),
                          starts = std::array{std::size_t{0}, end - width_}](std::size_t nth, std::size_t side) {
          if (has[side])
            slab.element(starts[side], nth) = from[(side * size) + nth];
        });
  }

  /// Sends to the neighbour on one side, and receives from the other.
  void shift(int side, std::size_t size, const std::array<int, 2>& neighbours) {
    const int other = 1 - side;
    const auto bytes = static_cast<int>(size * sizeof(T));
    MPI_Status status{};
    const int code =
        MPI_Sendrecv(sent_.data() + (side * size), bytes, MPI_BYTE, neighbours[side], side,
                     received_.data() + (other * size), bytes, MPI_BYTE, neighbours[other], side, ranks_, &status);
    detail::check(code);
    int arrived = 0;
    detail::check(MPI_Get_count(&status, MPI_BYTE, &arrived));
    if (neighbours[other] != MPI_PROC_NULL && arrived != bytes)
      detail::raise(error("the block of rank " + std::to_string(neighbours[other]) + " has a face of another size"));
  }

  queue& queue_;
  std::size_t width_;
  int axes_ = 0;
  MPI_Comm ranks_ = MPI_COMM_NULL;
  buffer<T> sent_;
  buffer<T> received_;
};

} // namespace reach::mpi
