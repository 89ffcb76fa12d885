// Reductions. Each pass has every task combine its own part of the elements, and the next pass combines the parts.
// The parts depend only on the shape, the strides and the device, so a result has the same bits on every run.
#pragma once

#include <reach/algorithm/assign.hpp>
#include <reach/device/operations.hpp>
#include <reach/nd/fields.hpp>

#include <cstring>

namespace reach::inline REACH_BUILD {
namespace algorithm {

template <class Operation, class T>
inline constexpr bool is_commutative = std::same_as<Operation, sum_of> && std::is_convertible_v<T, double>;
template <class Operation, class T>
inline constexpr bool is_commutative<commutative<Operation>, T> = true;
template <class T>
inline constexpr bool is_commutative<min_of, T> = std::is_convertible_v<T, double>;
template <class T>
inline constexpr bool is_commutative<max_of, T> = std::is_convertible_v<T, double>;
template <class Operand, class T>
inline constexpr bool is_commutative<std::plus<Operand>, T> = std::is_convertible_v<T, double>;
template <class Operand, class T>
inline constexpr bool is_commutative<std::multiplies<Operand>, T> = std::is_convertible_v<T, double>;

template <class T, class Operation>
struct combiner {
  using type = T;
  static constexpr bool any_order = is_commutative<Operation, T>;
  static constexpr bool adds_reals = (std::same_as<T, float> || std::same_as<T, double>) &&
                                     (std::same_as<Operation, sum_of> || std::same_as<Operation, std::plus<>> ||
                                      std::same_as<Operation, std::plus<T>>);
  Operation operation;

  T operator()(const T& left, const T& right) const { return static_cast<T>(operation(left, right)); }
};

template <class Combine, class Block, unsigned Size>
auto fold(const Combine& combine, Block&& block, lanes<Size> mode) {
  using T = Combine::type;
  auto total = static_cast<T>(block(0U));
  mode.for_valid([&](unsigned i) { total = i == 0 ? total : combine(total, static_cast<T>(block(i))); });
  return total;
}

/// Adds the elements after the first `Width`, and returns where it stopped. Left to choose, the compiler makes the
/// vectors as narrow as the last step of a fold.
template <class T, std::size_t Width>
std::size_t add_whole_vectors(T (&totals)[Width], const auto& element, std::size_t count) {
  using vector [[gnu::vector_size(Width * sizeof(T))]] = T;
  vector sums;
  std::memcpy(&sums, totals, sizeof sums);
  std::size_t next = Width;
  for (; next + Width <= count; next += Width) {
    vector more{};
    strip<Width>::for_all([&](unsigned i) { more[i] = element(next + i); });
    sums += more;
  }
  std::memcpy(totals, &sums, sizeof sums);
  return next;
}

/// Where the order is free it keeps a vector of totals, which the compiler may not introduce for floats by itself.
template <class Combine, class Block, unsigned Size>
auto fold(const Combine& combine, Block&& block, row<Size> mode) {
  using T = Combine::type;
  const auto element = [&](std::size_t i) { return static_cast<T>(block(i)); };
  std::size_t next = 0;
  const auto fold_by = [&]<std::size_t Width>(std::integral_constant<std::size_t, Width>) {
    T totals[Width];
    for (std::size_t i = 0; i != Width; ++i)
      totals[i] = element(i);
    next = Width;
    if constexpr (Combine::adds_reals && Width > 1)
      next = add_whole_vectors(totals, element, mode.count);
    for (; next + Width <= mode.count; next += Width) {
      for (std::size_t i = 0; i != Width; ++i)
        totals[i] = combine(totals[i], element(next + i));
    }
    REACH_UNROLL
    for (std::size_t half = Width / 2; half != 0; half /= 2) {
      for (std::size_t i = 0; i != half; ++i)
        totals[i] = combine(totals[i], totals[i + half]);
    }
    return totals[0];
  };
  T total;
  if constexpr (Combine::any_order && !std::integral<T> && sizeof(T) <= 8)
    total = mode.count >= 128 ? fold_by(nd::fixed<32>)
            : mode.count >= 8 ? fold_by(nd::fixed<8>)
                              : fold_by(nd::fixed<1>);
  else
    total = fold_by(nd::fixed<1>);
  for (; next < mode.count; ++next)
    total = combine(total, element(next));
  return total;
}

/// Which of `count` steps each of `parts` tasks takes. None is left without one.
struct split {
  std::size_t count, parts, each;
  bool is_interleaved;

  split(std::size_t steps, std::size_t wanted_each, bool interleave)
      : count(steps), parts(divide_up(steps, wanted_each)), each(wanted_each), is_interleaved(interleave) {
    if (interleave && parts > 8) // Neighbouring items then start on whole cache lines.
      parts = std::min(divide_up(parts, 8) * 8, steps);
  }

  /// Calls `visit(step, is_first)`.
  void for_part(std::size_t part, const auto& visit) const {
    const std::size_t first = is_interleaved ? part : part * each;
    const std::size_t end = is_interleaved ? count : std::min(first + each, count);
    for (std::size_t step = first; step < end; step += is_interleaved ? parts : 1)
      visit(step, step == first);
  }
};

/// One pass. The channels of `kept` are the destination's, the result's number, and the source's.
template <class To, class From, class Combine, class Finish, std::size_t Kept, std::size_t Reduced>
struct reduction {
  using T = Combine::type;
  static constexpr std::size_t channels = To::channels + 1 + From::channels;
  To to;
  From from;
  Combine combine;
  Finish finish;
  runs<Kept, channels> kept;
  runs<Reduced, From::channels> reduced;
  split shares;
  std::size_t results;
  T* partials; ///< A row of results for each part; null in the last pass.

  static auto read(const position<channels>& place) { return place.template part<To::channels + 1, From::channels>(); }

  void write(const position<channels>& start, const position<channels>& step, std::size_t part, auto mode,
             auto&& totals) const {
    if (partials != nullptr)
      store(nd::memory_source<T*>{partials + (part * results)}, start.template part<To::channels, 1>(),
            step.template part<To::channels, 1>(), mode, totals);
    else
      store(to, start.template part<0, To::channels>(), step.template part<0, To::channels>(), mode,
            [&](auto i) { return finish(totals(i)); });
  }

  /// Runs lie along the reduced axes, and neighbouring tasks share a result.
  template <class Mode>
  void along(std::size_t task) const {
    const std::size_t result = shares.parts == 1 ? task : results == 1 ? 0 : task / shares.parts;
    const std::size_t part = task - (result * shares.parts);
    const auto start = kept[result].start;
    T total{};
    shares.for_part(part, [&](std::size_t step, bool is_first) {
      const auto next = reduced[step];
      const Mode mode{next.count};
      const T more = fold(combine, fetch(from, read(start) + next.start, reduced.step(), mode), mode);
      total = is_first ? more : combine(total, more);
    });
    write(start, {}, part, strip<1>(), [&](unsigned /*i*/) { return total; });
  }

  /// Runs lie across them: a task has a run of results.
  template <class Mode>
  void across(std::size_t task) const {
    const std::size_t part = shares.parts == 1 ? 0 : task / kept.size();
    const auto own = kept[task - (part * kept.size())];
    combine_run(own.start, kept.step(), part, Mode{own.count});
  }

  template <class Mode>
  void combine_run(const position<channels>& start, const position<channels>& step, std::size_t part, Mode mode) const {
    value_block<T, Mode::size> totals;
    mode.for_all([&](auto i) { totals(i) = T(); });
    shares.for_part(part, [&](std::size_t nth, bool is_first) {
      auto block = fetch(from, read(start) + reduced[nth].start, read(step), mode);
      if (is_first)
        mode.for_all([&](auto i) { totals(i) = static_cast<T>(block(i)); });
      else
        mode.for_all([&](auto i) { totals(i) = combine(totals(i), static_cast<T>(block(i))); });
    });
    write(start, step, part, mode, totals);
  }
};

/// For results that each have a few elements and too few neighbours for runs, as in a batch of small matrices. A task
/// has several results, a fixed fraction of the slowest axis apart.
template <class To, class From, class Combine, class Finish, std::size_t Kept, std::size_t Reduced>
REACH_FOR_SIZE void reduce_few(queue& q, const assignment<To, From>& ends, const Combine& combine, const Finish& finish,
                               geometry<Kept, To::channels + 1 + From::channels> kept,
                               const geometry<Reduced, From::channels>& reduced) {
  constexpr unsigned each = 4;
  const std::size_t results = nd::detail::product(kept.sizes);
  std::size_t slowest = 0;
  while (slowest + 1 != Kept && kept.sizes[slowest] == 1)
    ++slowest;
  kept.sizes[slowest] = divide_up(kept.sizes[slowest], each);
  const runs steps(reduced, 1);
  const reduction<To, From, Combine, Finish, Kept, Reduced> pass{
      ends.to, ends.from, combine, finish, runs(kept, 1), steps, split(steps.size(), steps.size(), false),
      results, nullptr};
  for_each_task(q, pass.kept.size(), each * steps.size(),
                [pass, step = kept.strides[slowest] * kept.sizes[slowest]](std::size_t task, auto /*on_host*/) {
                  unsigned count = 0;
                  strip<each>::for_all(
                      [&](unsigned i) { count += task + (i * pass.kept.size()) < pass.results ? 1 : 0; });
                  pass.combine_run(pass.kept[task].start, step, 0, apart<each>{{count}});
                });
}

/// Queues one pass and those after it. With `must_stage`, the first leaves the destination alone.
template <bool Along, bool IsWhole, class To, class From, class Combine, class Finish, std::size_t Kept,
          std::size_t Reduced>
REACH_FOR_SIZE void reduce_passes(queue& q, const assignment<To, From>& ends, const Combine& combine,
                                  const Finish& finish, const geometry<Kept, To::channels + 1 + From::channels>& kept,
                                  const geometry<Reduced, From::channels>& reduced, bool must_stage) {
  using T = Combine::type;
  constexpr unsigned on_host = count_in<T>(32768, 8192);
  constexpr unsigned elsewhere = count_in<value_in<From>>(Along ? 32 : 16, 16);
  const unsigned length = is_host(q) ? on_host : elsewhere;
  const runs owners(kept, Along ? 1 : length);
  const runs steps(reduced, Along ? length : 1);
  const std::size_t width = std::min<std::size_t>(Along ? reduced.sizes.back() : kept.sizes.back(), length);

  // Enough tasks to fill the device, each with enough work that their results are small beside their input.
  const std::size_t to_fill = owners.size() * steps.size() / (std::size_t{q.device().info().compute_units} * 2048);
  std::size_t each = bounded(to_fill, 16, 128);
  if (is_host(q))
    each = std::max<std::size_t>(65536 / width, Along ? 1 : 256);
  else if (Along) // Items that read far apart must each stay within a few cache lines.
    each = Combine::any_order ? bounded(std::min(to_fill, steps.size() / 16), 4, 32) : 4;
  const split shares(steps.size(), each, Combine::any_order && !is_host(q));

  const std::size_t results = nd::detail::product(kept.sizes);
  buffer<T> partials;
  if (shares.parts > 1 || must_stage)
    partials = buffer<T>(q, shares.parts * results, uninitialized);
  const reduction<To, From, Combine, Finish, Kept, Reduced> pass{
      ends.to, ends.from, combine,
      finish,  owners,    steps,
      shares,  results,   partials.empty() ? nullptr : partials.data()};
  for_each_task(q, owners.size() * shares.parts, std::min(each, steps.size()) * width,
                [pass]<class OnHost>(std::size_t task, OnHost) {
                  if constexpr (Along)
                    pass.template along<mode_for<OnHost, on_host, elsewhere>>(task);
                  else
                    pass.template across<mode_for<OnHost, on_host, elsewhere>>(task);
                });
  if (!partials.empty()) {
    reduce_passes<IsWhole, IsWhole>(q, assignment<To, nd::memory_source<T*>>{ends.to, {partials.data()}}, combine,
                                    finish, kept.template channels<0, To::channels + 1>().beside(numbering(kept.sizes)),
                                    numbering<2>({shares.parts, results}).template axes<0, 1>(), false);
  }
}

/// Sets `to` to `finish` of the combination of the last axes of `from`, which is not empty.
template <class To, class From, class Combine, class Finish>
REACH_FOR_SIZE void reduce_last_axes(queue& q, const To& to, const From& from, const Combine& combine,
                                     const Finish& finish) {
  constexpr std::size_t kept_rank = std::max<std::size_t>(To::rank, 1);
  const auto ends = assignment_of(to, from);
  const auto whole = from.geometry();
  auto reduced = with_an_axis(whole.template axes<To::rank, From::rank - To::rank>());
  constexpr std::size_t reduced_rank = std::max<std::size_t>(From::rank - To::rank, 1);
  if constexpr (Combine::any_order)
    reduced = sorted(reduced, footprint(ends.from, reduced).template distances<reduced_rank>());
  reduced = merged(reduced);
  const footprint steps(ends.from, reduced);
  reduced.origin = {};

  auto both = with_an_axis(to.geometry().beside(whole.template axes<0, To::rank>()));
  const auto read = [&] { return both.template channels<To::channels, From::channels>(); };
  both = merged(sorted(both, footprint(ends.from, read()).template distances<kept_rank>()));
  const auto kept = both.template channels<0, To::channels>().beside(numbering(both.sizes)).beside(read());

  const bool must_stage = footprint(to).overlaps(footprint(from), false);
  if constexpr (To::rank != 0) {
    constexpr std::size_t line = 64;
    const std::size_t elements = nd::detail::product(reduced.sizes);
    const bool is_across = both.sizes.back() > 1 &&
                           (elements == 1 || footprint(ends.from, read()).template distances<kept_rank>(line).back() <
                                                 steps.template distances<reduced_rank>(line).back());
    if (!must_stage && (is_across ? elements <= 32 && both.sizes.back() < 32 : elements < 8)) {
      reduce_few(q, ends, combine, finish, kept, reduced);
      return;
    }
    if (is_across) {
      reduce_passes<false, false>(q, ends, combine, finish, kept, reduced, must_stage);
      return;
    }
  }
  reduce_passes<true, To::rank == 0>(q, ends, combine, finish, kept, reduced, must_stage);
}

template <class Combine>
struct start_with {
  Combine combine;
  Combine::type initial;

  auto operator()(const Combine::type& total) const { return combine(initial, total); }
};

/// Moves `Axes` to the end, and checks that the others are the destination's.
template <std::size_t... Axes, class To, class From>
auto reduced_last(const To& to, const From& from) {
  static_assert(To::rank + sizeof...(Axes) == From::rank, "the destination has the axes that are not reduced");
  require_writable(to);
  const auto moved = nd::detail::reordered<nd::detail::axes_last<From::rank, Axes...>()>(from);
  if (const auto wanted = nd::detail::part<0, To::rank>(moved.shape()); wanted != to.shape())
    fail("reducing shape ", from.shape(), " gives shape ", wanted, ", but the destination has shape ", to.shape());
  return moved;
}

/// Has `write` fill a view of rank 0, and waits for the value.
template <class T>
T result_of(queue& q, const auto& write) {
  buffer<T> result(q, 1, uninitialized);
  write(nd::view(result.data(), nd::shape<0>()));
  return q.read(result)[0];
}

template <class T>
struct candidate {
  T value;
  std::size_t index;
};

/// Of equals the first wins, and a NaN beats everything, as in NumPy.
template <bool Greatest>
struct better_of {
  template <class T>
  candidate<T> operator()(const candidate<T>& a, const candidate<T>& b) const {
    const auto beats = [](const T& x, const T& y) {
      return (Greatest ? y < x : x < y) || (x != x && y == y); // NOLINT(misc-redundant-expression)
    };
    return beats(b.value, a.value) || (!beats(a.value, b.value) && b.index < a.index) ? b : a;
  }
};

/// `numbers` broadcasts to `from`, and is what gets reported.
template <bool Greatest, class To, class From, class Numbers>
void find_best(queue& q, const To& to, const From& from, const Numbers& numbers) {
  using best = candidate<typename From::value_type>;
  if (numbers.empty())
    fail("there is no ", Greatest ? "greatest" : "least", " of no elements");
  if (from.empty())
    return;
  const auto pair = [](const From::value_type& value, std::size_t index) { return best{value, index}; };
  reduce_last_axes(q, to, nd::zip_with(pair, from, numbers), combiner<best, commutative<better_of<Greatest>>>(),
                   [](const best& found) { return found.index; });
}

template <bool Greatest, class From>
std::size_t best_of_all(queue& q, const From& from) {
  const auto numbers = nd::detail::make_slice(nd::detail::counting_source<std::size_t>(), numbering(from.shape()));
  return result_of<std::size_t>(q, [&](const auto& to) { find_best<Greatest>(q, to, from, numbers); });
}

template <bool Greatest, std::size_t Axis, class To, class From>
void best_along(queue& q, const To& to, const From& from) {
  find_best<Greatest>(q, to, reduced_last<Axis>(to, from), nd::iota<std::size_t>(from.extent(Axis)));
}

} // namespace algorithm

/// Combines `initial` and every element, converted to T, with an associative operation. Elements are taken in
/// row-major order unless the operation is known to be commutative. It waits for the result.
template <nd::viewable V, class T, class Operation = sum_of>
T reduce(queue& q, const V& v, T initial, Operation operation = {}) {
  const auto from = nd::as_slice(v);
  if (from.empty())
    return initial;
  const algorithm::combiner<T, Operation> combine{operation};
  return algorithm::result_of<T>(q, [&](const auto& to) {
    algorithm::reduce_last_axes(q, to, from, combine, algorithm::start_with<decltype(combine)>{combine, initial});
  });
}

/// The same along `Axes`, into a destination that has the other axes. It does not wait.
template <std::size_t... Axes, nd::viewable To, nd::viewable V, class T, class Operation = sum_of>
void reduce_along(queue& q, const To& destination, const V& v, T initial, Operation operation = {}) {
  const auto to = nd::as_slice(destination);
  const auto from = algorithm::reduced_last<Axes...>(to, nd::as_slice(v));
  const algorithm::combiner<T, Operation> combine{operation};
  if (from.empty())
    algorithm::copy_plainly(q, to, nd::broadcast(nd::detail::as_operand(initial), to.shape()));
  else
    algorithm::reduce_last_axes(q, to, from, combine, algorithm::start_with<decltype(combine)>{combine, initial});
}

/// The row-major number of the first least element, or of the first NaN. It waits for the result.
template <nd::viewable V>
std::size_t argmin(queue& q, const V& v) {
  return algorithm::best_of_all<false>(q, nd::as_slice(v));
}
template <nd::viewable V>
std::size_t argmax(queue& q, const V& v) {
  return algorithm::best_of_all<true>(q, nd::as_slice(v));
}

/// The same as indices along one axis.
template <std::size_t Axis, nd::viewable To, nd::viewable V>
void argmin_along(queue& q, const To& destination, const V& v) {
  algorithm::best_along<false, Axis>(q, nd::as_slice(destination), nd::as_slice(v));
}
template <std::size_t Axis, nd::viewable To, nd::viewable V>
void argmax_along(queue& q, const To& destination, const V& v) {
  algorithm::best_along<true, Axis>(q, nd::as_slice(destination), nd::as_slice(v));
}

} // namespace reach::inline REACH_BUILD
