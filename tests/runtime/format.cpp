#include "format/envelope.hpp"
#include "format/kernel.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

namespace {

using namespace reach::format;
using testing::HasSubstr;

kernel sample() {
  kernel made;
  made.signature = {.name = "scale<float>",
                    .symbol = "scale_float",
                    .parameters = {{"x", "float *", {value_kind::pointer, 8}, 0, {{0, "argument 'x'"}}, {}}},
                    .size = 8,
                    .alignment = 8};
  made.images.push_back({.kind = image_kind::ptx, .target = "sm_70", .code = std::string(300, 'p')});
  return made;
}

TEST(format, a_kernel_survives) {
  kernel read;
  ASSERT_EQ(decode(encode(sample()), read), "");
  EXPECT_EQ(encode(read), encode(sample()));
  EXPECT_EQ(to_string(read.signature), "scale<float>(float *x)");
}

TEST(format, the_checksum_is_crc32) { EXPECT_EQ(seal(content::kernel, "123456789").substr(12, 4), "\x26\x39\xF4\xCB"); }

TEST(format, every_truncation_and_changed_byte_is_noticed) {
  const std::string bytes = encode(sample());
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    kernel read;
    EXPECT_NE(decode(bytes.substr(0, at), read), "") << at;
    std::string changed = bytes;
    changed[at] ^= 4;
    EXPECT_NE(decode(changed, read), "") << at;
  }
}

TEST(format, a_newer_version_asks_for_an_upgrade) {
  std::string bytes = encode(sample());
  ++bytes[8];
  EXPECT_THAT(open(content::kernel, bytes).error, HasSubstr("upgrade Reach"));
}

TEST(format, offsets_are_checked) {
  kernel wrong = sample();
  wrong.signature.parameters[0].offset = 1;
  kernel read;
  EXPECT_THAT(decode(encode(wrong), read), HasSubstr("inconsistent"));
}

} // namespace
