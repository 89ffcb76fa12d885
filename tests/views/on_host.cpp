// Views as plain C++, with no plugin and no device. against_numpy.py covers what NumPy can express.
#undef NDEBUG
#include "support/scratch_folder.hpp"
#include "views/support.hpp"

#include <deque>
#include <fstream>
#include <ranges>
#include <sstream>

namespace {

using testing::ElementsAre;

std::string text(const auto& v) {
  std::ostringstream out;
  out << v;
  return out.str();
}

using matrix = nd::view_of<float, 2>;
static_assert(sizeof(matrix) == 4 * sizeof(void*));
static_assert(sizeof(nd::view_of<float, 2, nd::layout::canonical>) == 5 * sizeof(void*));
static_assert(sizeof(nd::view_of<float, 2, nd::layout::universal>) == 6 * sizeof(void*));
static_assert(sizeof(nd::view(static_cast<float*>(nullptr), nd::fixed<2>, nd::fixed<3>)) == 2 * sizeof(void*));
static_assert(std::is_trivially_copyable_v<decltype((3 * cos(matrix())) + nd::transposed(matrix()))>);
static_assert(std::is_trivially_copyable_v<decltype(nd::windows(nd::zip(matrix(), matrix()), 3, 3))>);
static_assert(decltype(matrix()[0])::kind == nd::layout::contiguous);
static_assert(decltype(nd::strided<0>(matrix(), 2))::kind == nd::layout::canonical);
static_assert(std::is_convertible_v<matrix, nd::view_of<const float, 2, nd::layout::universal>>);
static_assert(!std::is_convertible_v<decltype(nd::transposed(matrix())), matrix>);
static_assert(std::ranges::random_access_range<matrix>);
static_assert(nd::transposed(nd::iota(2, 3))(2, 1) == 5);

template <class Indices>
concept gathers = requires(Indices indices) { nd::gather(matrix(), indices); };
static_assert(gathers<nd::view_of<int, 1>> && !gathers<decltype(matrix() > 0)>);

TEST(views, nested) {
  const auto v = nd::iota(3, 4);
  EXPECT_EQ(text(nd::blocks(v, 2, 2)), "[[[[0, 1], [4, 5]], [[2, 3], [6, 7]]]]");
  EXPECT_EQ(text(nd::windows<2, 3>(v)(1, 1)), "[[5, 6, 7], [9, 10, 11]]");
  EXPECT_TRUE(nd::windows(v, 9, 1).empty());
  EXPECT_EQ(text(nd::by_dim<1>(v)(2)), "[2, 6, 10]");
  EXPECT_EQ(text(nd::along_dim<1>(v)(2)), "[8, 9, 10, 11]");
  EXPECT_EQ(text(nd::unpack(nd::pack<1>(v))), text(v));
  EXPECT_EQ(text(nd::windows<1, 2>(nd::padded<nd::border::wrap>(v, 1))(0, 0)), "[[11, 8]]");
}

TEST(views, fields) {
  EXPECT_EQ(text(nd::linspace(0.0, 1.0, 5)), "[0, 0.25, 0.5, 0.75, 1]");
  EXPECT_EQ(text(nd::linspace(2.0, 3.0, 1)), "[2]");
  EXPECT_EQ(text(nd::repeat(7, 2, 1)), "[[7], [7]]");
  EXPECT_EQ(text(nd::cycle(nd::iota(3), 7)), "[0, 1, 2, 0, 1, 2, 0]");
  EXPECT_EQ(nd::cartesian(nd::iota(3), nd::linspace(0.0, 1.0, 3))(2, 1), std::tuple(2, 0.5));
  EXPECT_EQ(text(nd::slide<3>(nd::iota(5), [](auto a, auto b, auto c) { return a + (b * c); })), "[2, 7, 14]");
  EXPECT_EQ(text(where(nd::iota(4) > 1, nd::iota(4), -1)), "[-1, -1, 2, 3]");
}

TEST(views, random_fields_have_the_right_moments) {
  const auto mean = [](const auto& v) {
    return std::accumulate(v.begin(), v.end(), 0.0) / static_cast<double>(v.size());
  };
  const auto normal = nd::random_normal<double>(3, 40000);
  EXPECT_NEAR(mean(nd::random_uniform(3, 200, 200)), 0.5, 0.01);
  EXPECT_NEAR(mean(normal), 0, 0.02);
  EXPECT_NEAR(mean(normal * normal), 1, 0.03);
  EXPECT_NEAR(mean(normal * nd::random_normal<double>(4, 40000)), 0, 0.02);
  EXPECT_EQ(nd::random_bits(3, 10, 10)(4, 2), nd::random_bits(3, 100)(42));
}

TEST(views, writable_where_elements_are_in_memory) {
  struct particle {
    int mass, charge;
  };
  std::vector<particle> particles{{1, 2}, {3, 4}, {5, 6}};
  const auto mass = nd::member(nd::view(particles), &particle::mass);
  const auto charge = nd::member(nd::view(particles), &particle::charge);
  nd::zip(mass, charge)(0) = std::tuple(7, 8);
  nd::unzip<1>(nd::zip(mass, charge))(1) = 9;
  nd::concatenate(mass, charge)(5) = 10;
  nd::gather(mass, nd::iota(2) + 1)(1) = 11;
  EXPECT_EQ(text(nd::concatenate(mass, charge)), "[7, 3, 11, 8, 9, 10]");

  std::uint8_t bytes[] = {0x21, 0x43};
  nd::bits<4>(nd::view(bytes, 2))(2) = 15;
  nd::bits(nd::view(bytes, 2))(0) = false;
  EXPECT_EQ(text(nd::bits<4>(nd::view(bytes, 2))), "[0, 2, 15, 4]");
  EXPECT_EQ(text(nd::bits<4>(nd::view(static_cast<const std::uint8_t*>(bytes), 2))), "[0, 2, 15, 4]");
}

struct identity_matrix {
  static constexpr std::size_t rank = 2;
  std::size_t side;
  [[nodiscard]] std::size_t extent(std::size_t /*axis*/) const { return side; }
  int operator()(std::size_t i, std::size_t j) const { return i == j ? 1 : 0; }
};

TEST(views, a_users_type_is_a_view) {
  static_assert(nd::viewable<identity_matrix> && !nd::viewable<int> && !nd::viewable<std::vector<int>>);
  EXPECT_EQ(text(nd::reversed<1>(identity_matrix{2}) * 3), "[[0, 3], [3, 0]]");
}

TEST(views, ranges_and_spans) {
  std::vector values{5, 1, 4, 2, 3, 0};
  const auto columns = nd::transposed(nd::view(std::span(values), 2, 3));
  std::ranges::sort(columns);
  EXPECT_THAT(values, ElementsAre(0, 2, 4, 1, 3, 5));
  EXPECT_THAT(nd::to_span(nd::view(values, 2, 3)[1]), ElementsAre(1, 3, 5));
  std::deque queue{1, 2, 3};
  EXPECT_EQ(text(nd::reversed<0>(nd::from_range(queue))), "[3, 2, 1]");
  EXPECT_EQ(std::ranges::max(nd::map(columns, [offset = values[1]](int x) { return x + offset; })), 7);
}

TEST(views, indices_past_2_to_the_32) {
  const auto v = nd::iota(1UL << 20U, 1UL << 20U);
  EXPECT_EQ(nd::flattened(nd::transposed(v))((1UL << 40U) - 2), (1L << 40) - 1 - (1L << 20));
}

TEST(views, bad_input_is_an_error_that_shows_the_shapes) {
  const auto v = nd::iota(2, 3);
  EXPECT_THAT([&] { return v + nd::iota(3, 2); }, refuses("(2, 3)", "(3, 2)"));
  EXPECT_THAT([&] { return nd::zip(v, nd::iota(2, 1)); }, refuses("(2, 3)", "(2, 1)"));
  EXPECT_THAT([&] { return nd::concatenate(v, nd::iota(2, 4)); }, refuses("(2, 3)", "(2, 4)"));
  EXPECT_THAT([&] { return nd::reshape(v, 4, 2); }, refuses("(2, 3)", "(4, 2)"));
  EXPECT_THAT([&] { return v(nd::all, nd::range(1, 4)); }, refuses("[1, 4)", "(2, 3)"));
  EXPECT_THAT([&] { return nd::squeeze<0>(v); }, refuses("(2, 3)"));
  EXPECT_THAT([&] { return nd::strided<0>(v, 0); }, refuses("step"));
  EXPECT_THAT([&] { return nd::blocks(v, 0, 1); }, refuses("(0, 1)"));
  EXPECT_THAT([&] { return v(0, -1); }, refuses("out of bounds"));
  EXPECT_THAT([] { return nd::iota(-1); }, refuses("negative"));
  EXPECT_THAT([] { return nd::iota(1UL << 40U, 1UL << 40U); }, refuses("too many"));
  EXPECT_THAT([] { return nd::padded<nd::border::clamp>(nd::iota(0), 1); }, refuses("empty"));
}

TEST(views, npy_files_are_checked) {
  const scratch_folder folder;
  const std::string path = folder.path("a.npy");
  nd::save_npy(path, nd::as<reach::half>(nd::transposed(nd::iota(2, 3))));
  const auto loaded = nd::load_npy<reach::half, 2>(path);
  EXPECT_EQ(text(loaded.view()), "[[0, 3], [1, 4], [2, 5]]");
  EXPECT_THAT(([&] { nd::load_npy<float, 2>(path); }), refuses("a.npy", "<f2", "<f4"));
  EXPECT_THAT(([&] { nd::load_npy<reach::half, 1>(path); }), refuses("(3, 2)", "rank 1"));
  for (auto size = std::filesystem::file_size(path); size-- != 0;) {
    std::filesystem::resize_file(path, size);
    EXPECT_THAT(([&] { nd::load_npy<reach::half, 2>(path); }), refuses("a.npy"));
  }
  EXPECT_THAT([&] { nd::save_npy(path + "/b.npy", nd::iota(1)); }, refuses("b.npy", "Not a directory"));
}

TEST(views, npy_headers_as_other_programs_write_them) {
  const scratch_folder folder;
  const auto load = [&](const std::string& header) {
    const std::string start = std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0';
    const auto loaded = nd::load_npy<std::uint8_t, 2>(folder.write("a.npy", start + header + "\1\2\3\4"));
    return text(loaded.view());
  };
  EXPECT_EQ(load("{'descr': '|u1', 'fortran_order': False, 'shape': (2L, 2L), }"), "[[1, 2], [3, 4]]");
  EXPECT_EQ(load(R"({"shape":(2,2),"fortran_order":True,"descr":"u1"})"), "[[1, 3], [2, 4]]");
  EXPECT_THAT([&] { load("{'descr': [('u1', '|u1')], 'fortran_order': False, 'shape': (2, 2), }"); },
              refuses("a.npy", "records"));
  EXPECT_THAT([&] { load("{'descr': '|u1', 'fortran_order': False, 'shape': (2, L), }"); }, refuses("not valid"));
  EXPECT_THAT(([&] { nd::load_npy<float, 1>(folder.write("a.npz", "PK\3\4")); }), refuses("a.npz", "unzip"));
}

TEST(small_floats, round_once_to_nearest_even) {
  EXPECT_EQ(reach::half(2049).bits(), reach::half(2048).bits());
  EXPECT_EQ(reach::half(2051), 2052);
  EXPECT_EQ(reach::bfloat16(257.0F), 256);
  EXPECT_EQ(reach::bfloat16(257.000000001), 258);
  EXPECT_EQ(reach::bfloat16(-258.999999999), -258);
  EXPECT_TRUE(std::isnan(reach::bfloat16(std::bit_cast<float>(0x7F800001))));
  EXPECT_EQ(std::numeric_limits<reach::half>::max(), 65504);
  EXPECT_EQ(std::numeric_limits<reach::bfloat16>::epsilon(), 1.0F / 128);
}

TEST(vectors, geometry_and_layout) {
  static_assert(sizeof(reach::float3) == 12 && alignof(reach::float4) == 16 && alignof(reach::int2) == 8);
  EXPECT_EQ(cross(reach::int3{1, 2, 3}, reach::int3{4, 5, 6}), (reach::int3{-3, 6, -3}));
  EXPECT_EQ(normalized(reach::double2{0, -4}), (reach::double2{0, -1}));
  reach::int2 sum = reach::vec_cast<int>(reach::float2{3.5F, 4});
  sum += -sum * 2;
  EXPECT_EQ(length(sum), 5);
}

} // namespace
