#include "support/device_test.hpp"

#include <sched.h>

#include <cstring>

namespace {

auto opening(const std::string& text) {
  return [text] { reach::device{text}; };
}

TEST(configuration, chooses_a_device) {
  EXPECT_EQ(reach::device("{mode: 'host'}"), reach::device("host"));
  EXPECT_EQ(reach::device("\xEF\xBB\xBF// JSON5\r\n{\"mode\": \"s\\u0065rial\", /* the first */ device_id: 0,}"),
            reach::device("serial"));
  EXPECT_EQ(reach::device("{mode: 'host', threads: 3}").info().compute_units, 3);
  EXPECT_EQ(reach::device("{mode: 'host', threads: 3, modes: {host: {threads: 5}, cuda: {device_id: 9}}}")
                .info()
                .compute_units,
            5);
  EXPECT_EQ(reach::device("{}"), reach::device::preferred());
}

TEST(configuration, pins_threads) {
  const int core = sched_getcpu();
  reach::queue q(reach::device("{mode: 'host', threads: 2, pin: [" + std::to_string(core) + "]}"));
  std::vector<int> cores(1000, -1);
  const auto note_core = [](int* to) { to[reach::global_id()] = sched_getcpu(); };
  // Only a launch without the plugin can ask the system.
  reach_grid range{{cores.size(), 1, 1}, {1, 1, 1}, 0, 0};
  const auto item = [&] { note_core(cores.data()); };
  ASSERT_EQ(reach_launch_plain(q.handle(), &range, reach::detail::run_plain_item<decltype(item)>, &item), REACH_OK);
  EXPECT_THAT(cores, testing::Each(core));
}

TEST(configuration, mistakes_are_explained) {
  EXPECT_THAT(opening("{mode: 'host', thraeds: 2}"), refuses("unknown key 'thraeds'; did you mean 'threads'?"));
  EXPECT_THAT(opening(std::string("host") + '\0' + ":1"), refuses("null character"));
  EXPECT_THAT(opening("{mode: 'CUDA'}"), refuses("did you mean 'cuda'?"));
  EXPECT_THAT(opening("{mode: 'host', modes: {hip: {device: 1}}}"), refuses("did you mean 'device_id'?"));
  EXPECT_THAT(opening("{mode: host}"), refuses("needs quotes", "line 1, column 8"));
  EXPECT_THAT(opening("{mode: 'host', threads: 0}"), refuses("'threads' must be a whole number from 1"));
  EXPECT_THAT(opening("{mode: 'host', mode: 'host'}"), refuses("twice"));
  EXPECT_THAT(opening("{mode: 'host', pin: [4000]}"), refuses("core 4000"));
  EXPECT_THAT(opening("{pin: " + std::string(100000, '[')), refuses("64 levels"));
  EXPECT_THAT([] { reach::compile_options("{define: {}}"); }, refuses("did you mean 'defines'?"));
}

} // namespace
