#include "support/device_test.hpp"
#include "support/scratch_folder.hpp"

#include <cstring>

namespace {

DEVICE_SUITE(stored);

// Made from version_1.cpp beside it. It is never made again: every release must open it as it is.
constexpr const char* version_1 = REACH_FIXTURES "/version_1.rmod";

TEST_P(stored, version_1_opens_whole) {
  const auto m = reach::module::load(q.device(), version_1);
  EXPECT_EQ(m.host_function<std::size_t(int)>("scratch_bytes")(3), 24);
  reach::buffer<float> x(q, counting<float>(64));
  q.launch(m.kernel("scale<float>"), 64, 2.0F, x.data());
  q.launch(m.kernel("reverse_groups"), {64, 32}, x.data());
  const std::vector<float> found = q.read(x);
  for (std::size_t i = 0; i < found.size(); ++i)
    EXPECT_EQ(found[i], static_cast<float>((2 * (i ^ 31U)) + 1));
  q.launch(m.kernel("scale<float>"), 1, 0.0F, x.data());
  EXPECT_EQ(next_failure().message(), "no factor");
}

TEST(stored_bytes, damage_is_a_clear_error) {
  const std::string bytes = contents_of(version_1);
  const auto loading = [](const std::string& changed) {
    return [changed] { reach::module::load(reach::device("host"), changed.data(), changed.size()); };
  };
  const auto with_byte = [&](std::size_t at, char value) { return std::string(bytes).replace(at, 1, 1, value); };
  EXPECT_NO_THROW(loading(bytes)());
  EXPECT_THAT(loading(bytes.substr(0, bytes.size() / 2)), refuses("truncated"));
  EXPECT_THAT(loading(with_byte(1000, static_cast<char>(~bytes[1000]))), refuses("damaged"));
  EXPECT_THAT(loading(with_byte(8, 99)), refuses("version 99", "upgrade Reach"));
  EXPECT_THAT(loading(""), refuses("not in Reach's format"));
  EXPECT_THAT([] { reach::module::load(reach::device("host"), REACH_FIXTURES); }, refuses("cannot read", "directory"));
}

} // namespace
