// Fifteen workloads written with views, against their peers and the time that copying as many bytes takes. Then a
// sort, and awkward shapes and types. Every result is checked. An argument selects the names that contain it.
#include "peers.hpp"
#include "support/warm_up.hpp"

#include <reach/reach.hpp>

namespace {

namespace nd = reach::nd;
using std::size_t;
using std::uint8_t;

class benchmark {
public:
  explicit benchmark(std::string wanted) : wanted_(std::move(wanted)) {
    const auto copy = repeated([&] { copy_bytes(ours_.data(), a_.data(), words * sizeof(float)); }, wait_for_peers);
    seconds_per_byte_ = timing::compare({copy})[0] / repeats / (2.0 * words * sizeof(float));
    std::printf("%s, copying at %.0f GB/s; times in ms\n%-44s %7s %7s %7s %7s %10s\n", q.device().name().c_str(),
                1e-9 / seconds_per_byte_, "", "floor", "Reach", "plain", "library", "over floor");
  }

  reach::queue q{peer_device};
  const bool is_gpu = q.device().info().is_gpu != 0;
  const size_t words = is_gpu ? size_t{1} << 28U : size_t{1} << 25U;
  const int repeats = is_gpu ? 5 : 1;
  filter weights{};

  /// The inputs and the output, as views of any type.
  template <class T = float>
  auto a(auto... sizes) {
    return nd::view(reinterpret_cast<const T*>(a_.data()), sizes...);
  }
  template <class T = float>
  auto b(auto... sizes) {
    return nd::view(reinterpret_cast<const T*>(b_.data()), sizes...);
  }
  template <class T = float>
  auto out(auto... sizes) {
    return nd::view(reinterpret_cast<T*>(ours_.data()), sizes...);
  }

  /// Fills the inputs with small whole floats, whose sums are nearly exact in any order, or with random bits.
  void fill(bool with_floats) {
    std::uint64_t seed = 0;
    for (auto* input : {&a_, &b_}) {
      const auto word = [with_floats](std::uint64_t bits) {
        return with_floats ? std::bit_cast<unsigned>(static_cast<float>(bits % 7) - 3) : static_cast<unsigned>(bits);
      };
      reach::assign(q, nd::view(*input), nd::map(nd::random_bits(++seed, input->size()), word));
    }
    q.wait();
  }

  /// Times `work`, which moves `bytes` and writes `results` words.
  void race(const std::string& name, workload kind, nd::shape<3> sizes, size_t bytes, size_t results,
            const std::function<void()>& work) {
    if (name.find(wanted_) == std::string::npos)
      return;
    const problem p{kind, sizes[0], sizes[1], sizes[2], a_.data(), b_.data(), theirs_.data(), weights};
    std::vector<std::function<void()>> contenders{repeated(work, [&] { q.wait(); })};
    warm_up(contenders[0]);
    for (const auto peer : {run_plain, run_library}) {
      const bool applies = peer(p);
      wait_for_peers();
      if (applies)
        require_none(name, differences(results, kind != workload::saturate && kind < workload::scan));
      contenders.push_back(applies ? repeated([&p, peer] { peer(p); }, wait_for_peers) : [] {});
      has_peer_[peer == run_plain ? 0 : 1] = applies;
    }
    const auto seconds = timing::compare(contenders);
    for (size_t peer = 0; peer != 2; ++peer) {
      if (has_peer_[peer])
        speedups_[peer].push_back(seconds[peer + 1] / seconds[0]);
    }
    report(name, bytes, seconds[0], has_peer_[0] ? seconds[1] : NAN, has_peer_[1] ? seconds[2] : NAN);
  }

  /// Times an assignment that has no peer, and checks a sample of it one element at a time.
  void assign(const std::string& name, const auto& to, const auto& from, size_t operands) {
    if (name.find(wanted_) == std::string::npos)
      return;
    const auto work = repeated([&] { reach::assign(q, to, from); }, [&] { q.wait(); });
    warm_up(work);
    const double seconds = timing::compare({work})[0];
    const auto differs = [to, from](std::uint64_t bits) {
      return to.element(bits % to.size()) != from.element(bits % to.size());
    };
    require_none(name, reach::reduce(q, nd::map(nd::random_bits(1, 100000), differs), size_t{0}));
    report(name, operands * to.size() * sizeof(to.element(0)), seconds, NAN, NAN);
  }

  void summarise() const {
    std::printf("Geometric means: %.2f times as fast as plain code", timing::geometric_mean(speedups_[0]));
    if (!speedups_[1].empty())
      std::printf(", and %.2f times as fast as the library", timing::geometric_mean(speedups_[1]));
    std::printf("\n");
  }

private:
  std::function<void()> repeated(const std::function<void()>& work, const std::function<void()>& wait) const {
    return [this, work, wait] {
      for (int turn = 0; turn != repeats; ++turn)
        work();
      wait();
    };
  }

  size_t differences(size_t count, bool are_floats) {
    const auto differs = [are_floats](unsigned x, unsigned y) {
      const bool is_close = are_floats && std::abs(std::bit_cast<float>(x) - std::bit_cast<float>(y)) < 1e-5F;
      return x != y && !is_close;
    };
    return reach::reduce(q, nd::zip_with(differs, nd::view(ours_.data(), count), nd::view(theirs_.data(), count)),
                         size_t{0});
  }

  static void require_none(const std::string& name, size_t wrong) {
    if (wrong != 0)
      throw std::runtime_error(name + ": " + std::to_string(wrong) + " results are wrong");
  }

  void report(const std::string& name, size_t bytes, double ours, double plain, double library) const {
    const double floor = static_cast<double>(bytes) * seconds_per_byte_ * 1e3;
    const double scale = 1e3 / repeats;
    std::printf("%-44s %7.3f %7.3f %7.3f %7.3f %10.2f\n", name.c_str(), floor, ours * scale, plain * scale,
                library * scale, ours * scale / floor);
  }

  std::string wanted_;
  reach::buffer<unsigned> a_{q, 2 * words}, b_{q, words}, ours_{q, words}, theirs_{q, words};
  double seconds_per_byte_;
  bool has_peer_[2] = {};
  std::vector<double> speedups_[2];
};

std::string named(const char* what, auto... sizes) {
  std::string name = what;
  const char* separator = " ";
  ((name += std::exchange(separator, " x ") + std::to_string(sizes)), ...);
  return name;
}

void transpose(benchmark& on, size_t x, size_t y, size_t z) {
  on.race(named("transpose", x, y, z), workload::transpose, {x, y, z}, 8 * x * y * z, x * y * z,
          [&] { reach::assign(on.q, on.out(x, z, y), nd::permuted<0, 2, 1>(on.a(x, y, z))); });
}

void row_sums(benchmark& on, size_t y, size_t z) {
  on.race(named("row sums", y, z), workload::row_sums, {1, y, z}, 4 * y * (z + 1), y,
          [&] { reach::reduce_along<1>(on.q, on.out(y), on.a(y, z), 0.0F); });
}

void column_sums(benchmark& on, size_t y, size_t z) {
  on.race(named("column sums", y, z), workload::column_sums, {1, y, z}, 4 * (y + 1) * z, z,
          [&] { reach::reduce_along<0>(on.q, on.out(z), on.a(y, z), 0.0F); });
}

void matmul(benchmark& on, size_t n) {
  const size_t count = on.words / 2 / (n * n);
  on.race(named("batched matmul", n, n), workload::matmul, {count, n, n}, 12 * count * n * n, count * n * n, [&] {
    const auto products = nd::unsqueeze<3>(on.a(count, n, n)) * nd::unsqueeze<1>(on.b(count, n, n));
    reach::reduce_along<2>(on.q, on.out(count, n, n), products, 0.0F);
  });
}

void sum(benchmark& on, size_t n) {
  on.race(named("sum", n), workload::sum, {1, 1, n}, 4 * n, 1,
          [&] { reach::reduce_along<0>(on.q, on.out(), on.a(n), 0.0F); });
}

void triad(benchmark& on, size_t n) {
  on.race(named("triad", n), workload::triad, {1, 1, n}, 12 * n, n,
          [&] { reach::assign(on.q, on.out(n), on.a(n) + (3 * on.b(n))); });
}

void main_workloads(benchmark& on, size_t rows, size_t columns) {
  reach::queue& q = on.q;
  const size_t n = on.words;
  on.fill(true);
  triad(on, n);
  transpose(on, 1, rows, columns);
  transpose(on, on.is_gpu ? 61 : 7, 67, 255 * 257);
  on.race("3 * cos(x[::2, :]) + b", workload::cosine, {1, rows, columns}, 8 * rows * columns, rows * columns, [&] {
    reach::assign(q, on.out(rows, columns), (3 * cos(nd::strided<0>(on.a(2 * rows, columns), 2))) + on.b(columns));
  });
  row_sums(on, n / 24, 24);
  column_sums(on, rows, columns);
  column_sums(on, n / 24, 24);

  const size_t side = on.is_gpu ? 640 : 320;
  const size_t inner = (side - 2) * (side - 2) * (side - 2);
  on.race(named("7-point stencil", side, side, side), workload::stencil, {side, side, side}, 8 * inner, inner, [&] {
    const auto laplacian = [](auto w) {
      return w(0, 1, 1) + w(2, 1, 1) + w(1, 0, 1) + w(1, 2, 1) + w(1, 1, 0) + w(1, 1, 2) - (6 * w(1, 1, 1));
    };
    reach::assign(q, on.out(side - 2, side - 2, side - 2),
                  nd::map(nd::windows<3, 3, 3>(on.a(side, side, side)), laplacian));
  });

  for (int i = 0; i != taps * taps; ++i)
    on.weights.at[i / taps][i % taps] = static_cast<float>((i * i % 11) - 5);
  const size_t width = columns - 128;
  const size_t valid = (rows - taps + 1) * (width - taps + 1);
  on.race(named("7 x 7 convolution", rows, width), workload::convolve, {1, rows, width}, 8 * valid, valid, [&] {
    const auto weigh = [weights = on.weights](auto w) {
      float total = 0;
      for (int r = 0; r < taps; ++r)
        for (int c = 0; c < taps; ++c)
          total += weights.at[r][c] * w(r, c);
      return total;
    };
    reach::assign(q, on.out(rows - taps + 1, width - taps + 1),
                  nd::map(nd::windows<taps, taps>(on.a(rows, width)), weigh));
  });
  matmul(on, 4);
  matmul(on, 6);
  sum(on, n);

  on.fill(false);
  on.race("u8 saturating add", workload::saturate, {1, 1, 4 * n}, 12 * n, n,
          [&] { reach::assign(q, on.out<uint8_t>(4 * n), minimum(on.a<uint8_t>(4 * n) + on.b<uint8_t>(4 * n), 255)); });
  on.race("inclusive scan", workload::scan, {1, 1, n}, 8 * n, n,
          [&] { reach::inclusive_scan(q, on.out<unsigned>(n), on.a<unsigned>(n)); });
  on.race("u8 histogram", workload::histogram, {1, 1, 4 * n}, 4 * n, 256,
          [&] { reach::histogram(q, on.out<unsigned>(256), on.a<uint8_t>(4 * n)); });
}

void other_workloads(benchmark& on, size_t rows) {
  const size_t n = on.words;
  for (const size_t keys : {on.is_gpu ? n : n / 16, n / 256}) {
    on.race(named("sort", keys), workload::sort, {1, 1, keys}, 8 * keys, keys, [&] {
      on.q.copy(on.out<unsigned>(keys).data(), on.a<unsigned>(keys).data(), keys);
      reach::sort(on.q, on.out<unsigned>(keys));
    });
  }
  const size_t odd = rows + 1;
  on.assign("misaligned u8 copy", on.out<uint8_t>(4 * n)(nd::range(0, (4 * n) - 1)),
            on.a<uint8_t>(4 * n)(nd::range(1, 4 * n)), 2);
  on.assign("u8 transpose", on.out<uint8_t>(2 * odd, 2 * odd), nd::transposed(on.a<uint8_t>(2 * odd, 2 * odd)), 2);
  on.assign("64-bit transpose", on.out<long>(odd, odd / 2), nd::transposed(on.a<long>(odd / 2, odd)), 2);
  on.fill(true);
  on.assign("bfloat16 add", on.out<reach::bfloat16>(2 * n), on.a<reach::bfloat16>(2 * n) + on.b<reach::bfloat16>(2 * n),
            3);
  on.assign("misaligned add", on.out(n)(nd::range(1, n)), on.a(n)(nd::range(0, n - 1)) + on.b(n)(nd::range(1, n)), 3);
  on.assign("reversed rows of odd length", on.out(odd, odd), nd::reversed<1>(on.a(odd, odd)), 2);
  on.assign("3 x 3 window, clamped edges", on.out(odd, odd),
            nd::map(nd::windows<3, 3>(nd::padded<nd::border::clamp>(on.a(odd, odd), 1)),
                    [](auto w) { return w(0, 1) + w(2, 1) + w(1, 0) + w(1, 2); }),
            2);
  transpose(on, 1, odd, odd);
  transpose(on, 1, 3, n / 3);
  row_sums(on, n / 3, 3);
  row_sums(on, odd, odd);
  row_sums(on, n / 200, 200);
  column_sums(on, n / 3, 3);
  column_sums(on, 3, n / 3);
  column_sums(on, odd, odd);
  triad(on, 1000);
  sum(on, 1000);
}

} // namespace

int main(int count, char** arguments) try {
  benchmark on(count > 1 ? arguments[1] : "");
  const size_t rows = on.is_gpu ? 16000 : 5600;
  main_workloads(on, rows, on.is_gpu ? 16512 : 5888);
  on.summarise();
  other_workloads(on, rows);
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
