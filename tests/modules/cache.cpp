#include "support/device_test.hpp"
#include "support/scratch_folder.hpp"

#include <tuple>

namespace {

namespace fs = std::filesystem;

class cache : public testing::Test {
protected:
  [[nodiscard]] int
  value(const std::string& source = "#include <outer.hpp>\n[[reach::host]] int value() { return constant; }") const {
    const auto options =
        reach::compile_options().include_path(folder.path("first")).include_path(folder.path("second"));
    return reach::module::compile(reach::device("host"), source, options).host_function<int()>("value")();
  }

  static reach_cache_info info() {
    reach_cache_info described{};
    reach_cache_describe(&described);
    return described;
  }

  [[nodiscard]] fs::path only_entry() const { return fs::directory_iterator(folder.path("cache"))->path(); }

  void SetUp() override {
    folder.write("second/outer.hpp", "#include <inner.hpp>");
    folder.write("second/inner.hpp", "constexpr int constant = 1;");
  }

  scratch_folder folder;
  scoped_variable place{"REACH_CACHE_DIR", folder.path("cache")};
};

TEST_F(cache, follows_the_contents_of_nested_headers) {
  EXPECT_EQ(value(), 1);
  const auto written = fs::last_write_time(folder.path("second/inner.hpp"));
  fs::last_write_time(folder.write("second/inner.hpp", "constexpr int constant = 2;"), written);
  EXPECT_EQ(value(), 2);
  folder.write("first/inner.hpp", "constexpr int constant = 3;");
  EXPECT_EQ(value(), 3);
  folder.write("first/inner.hpp", "wrong");
  EXPECT_THAT([&] { std::ignore = value(); }, refuses("first/inner.hpp:1:1: error"));
}

TEST_F(cache, keeps_no_failure) {
  EXPECT_THAT([&] { std::ignore = value("wrong"); }, refuses("1:1: error"));
  EXPECT_EQ(info().entries, 0);
}

TEST_F(cache, is_private_and_rebuilds_what_it_cannot_trust) {
  EXPECT_EQ(value(), 1);
  EXPECT_EQ(fs::status(folder.path("cache")).permissions(), fs::perms::owner_all);
  const auto size = fs::file_size(only_entry());
  fs::resize_file(only_entry(), size / 2);
  EXPECT_EQ(value(), 1);
  EXPECT_EQ(fs::file_size(only_entry()), size);
  fs::permissions(only_entry(), fs::perms::all);
  EXPECT_EQ(value(), 1);
  EXPECT_EQ(fs::status(only_entry()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(cache, need_not_be_writable) {
  const scoped_variable impossible("REACH_CACHE_DIR", folder.path("second/outer.hpp/cache"));
  EXPECT_EQ(value(), 1);
}

TEST_F(cache, clearing_removes_only_its_own_entries) {
  const std::string kept[] = {folder.write("cache/notes.entry", "mine"),
                              folder.write("cache/reach-notes.entry", "mine"), folder.write("cache/reach/a", "mine")};
  EXPECT_EQ(value(), 1);
  EXPECT_EQ(info().entries, 1);
  ASSERT_EQ(reach_cache_clear(), REACH_OK);
  EXPECT_EQ(info().entries, 0);
  for (const std::string& each : kept)
    EXPECT_EQ(contents_of(each), "mine");
}

} // namespace
