// copy_if and reduce_by_key: scans whose running count says where each result goes.
#pragma once

#include <reach/algorithm/scan.hpp>

namespace reach::inline REACH_BUILD {
namespace algorithm {

/// A destination that hands each value to `receive(index, value)`.
template <class T, class Receive>
struct sink_source {
  static constexpr std::size_t channels = 1;
  Receive receive;

  struct reference {
    using proxied_type = T;
    const Receive& receive;
    std::size_t index;

    reference& operator=(const T& value) {
      receive(index, value);
      return *this;
    }
  };
  reference operator()(const position<1>& place) const { return {receive, static_cast<std::size_t>(place.at[0])}; }
};

/// Scans `from` into `receive`, and waits for the last value.
template <class T, class From, class Operation, class Receive>
T scan_into(queue& q, const From& from, const Operation& operation, const Receive& receive) {
  return result_of<T>(q, [&](const auto& last) {
    const auto keep_last = [receive, last, size = from.size()](std::size_t index, const T& value) {
      receive(index, value);
      if (index + 1 == size)
        last() = value;
    };
    const sink_source<T, decltype(keep_last)> sink{keep_last};
    scan_line(q, nd::detail::contiguous_slice(sink, from.size()), from, combiner<T, Operation>{operation}, {});
  });
}

/// A destination that is filled from its start, by way of a temporary if it overlaps what is read.
template <class To>
class output {
public:
  using value = To::value_type;

  output(queue& q, const To& to, const auto&... inputs) : to_(to) {
    static_assert(To::rank == 1, "the destination must have one axis");
    require_writable(to);
    if ((footprint(to).overlaps(footprint(inputs), false) || ...))
      staged_ = buffer<value>(q, to.size(), uninitialized);
  }

  /// For the kernel. What does not fit is dropped, and `finish` reports it.
  [[nodiscard]] auto writer() {
    return [to = to_, staged = staged_.empty() ? nullptr : staged_.data()](std::size_t index, const auto& element) {
      if (index < to.size() && staged != nullptr)
        staged[index] = static_cast<value>(element);
      else if (index < to.size())
        to(index) = static_cast<value>(element);
    };
  }

  void finish(queue& q, std::size_t count) {
    if (count > to_.size())
      fail("the result has shape ", nd::shape<1>{count}, ", but the destination has only ", to_.shape());
    if (!staged_.empty())
      copy_plainly(q, to_(nd::range(0, count)), nd::view(staged_.data(), count));
  }

private:
  To to_;
  buffer<value> staged_;
};

/// How many runs of equal keys begin in a stretch, and the combination of the values since the last did.
template <class T>
struct segment {
  std::size_t starts;
  T total;
};

} // namespace algorithm

/// Copies the elements that satisfy `keep`, in row-major order, to the start of `destination`. It waits, and returns
/// their number.
template <nd::viewable To, nd::viewable From, class Predicate>
std::size_t copy_if(queue& q, const To& destination, const From& source, const Predicate& keep) {
  const auto from = nd::flattened(source);
  const auto flags = nd::map(from, [keep](const auto& element) { return static_cast<bool>(keep(element)); });
  algorithm::output to(q, nd::as_slice(destination), from, nd::map(from, keep));
  if (from.empty())
    return 0;
  const auto count = algorithm::scan_into<std::size_t>(
      q, flags, sum_of(), [from, keep, write = to.writer()](std::size_t i, std::size_t kept) {
        if (const auto& element = from(i); keep(element))
          write(kept - 1, element);
      });
  to.finish(q, count);
  return count;
}

/// For each run of equal keys, writes the key and the combination of its values. It waits, and returns the number of
/// runs.
template <nd::viewable KeysTo, nd::viewable ValuesTo, nd::viewable Keys, nd::viewable Values, class Operation = sum_of>
std::size_t reduce_by_key(queue& q, const KeysTo& unique_keys, const ValuesTo& totals, const Keys& keys,
                          const Values& values, Operation operation = {}) {
  using total = nd::value_t<ValuesTo>;
  using segment = algorithm::segment<total>;
  nd::detail::require_same_shape("reduce_by_key", nd::as_slice(keys).shape(), nd::as_slice(values).shape());
  const auto key = nd::flattened(keys);
  const auto value = nd::flattened(values);
  algorithm::output keys_to(q, nd::as_slice(unique_keys), key, value);
  algorithm::output totals_to(q, nd::as_slice(totals), key, value);
  if (key.empty())
    return 0;
  const auto is_boundary = [key](std::size_t i) { return i == 0 || i == key.size() || !(key(i - 1) == key(i)); };
  const auto segments = nd::generate(
      [is_boundary, value](std::size_t i) { return segment{is_boundary(i) ? 1U : 0U, static_cast<total>(value(i))}; },
      key.size());
  const auto join = [operation](const segment& a, const segment& b) {
    return segment{a.starts + b.starts, b.starts != 0 ? b.total : static_cast<total>(operation(a.total, b.total))};
  };
  const auto write = [is_boundary, key, write_key = keys_to.writer(),
                      write_total = totals_to.writer()](std::size_t i, const segment& so_far) {
    if (is_boundary(i))
      write_key(so_far.starts - 1, key(i));
    if (is_boundary(i + 1))
      write_total(so_far.starts - 1, so_far.total);
  };
  const std::size_t count = algorithm::scan_into<segment>(q, segments, join, write).starts;
  keys_to.finish(q, count);
  totals_to.finish(q, count);
  return count;
}

} // namespace reach::inline REACH_BUILD
