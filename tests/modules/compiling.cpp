#include "support/device_test.hpp"
#include "support/scratch_folder.hpp"

#include <cstdint>
#include <cstring>
#include <limits>
#include <thread>
#include <tuple>

namespace {

DEVICE_SUITE(compiling);
using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* scaling = R"(
  float offset = 0;
  [[reach::host]] void set_offset(float value) { offset = value; }
  namespace blas {
  template <class T> [[reach::kernel]] void scale(T factor, T* x) { x[reach::global_id()] = factor * x[reach::global_id()] + offset; }
  }
  [[reach::kernel]] void count(int* out) { out[reach::global_id()] = int(reach::global_id()); }
)";

TEST_P(compiling, a_kernel_from_a_string) {
  const auto m = reach::module::compile(q.device(), scaling);
  reach::buffer<int> out(q, 100);
  q.launch(m.kernel("count"), 100, out.data());
  EXPECT_EQ(q.read(out), counting<int>(100));
  ASSERT_EQ(m.kernels().size(), 1);
  EXPECT_EQ(m.kernels()[0].signature(), "count(int *out)");
  EXPECT_STREQ(m.kernels()[0].parameters()[0].name, "out");
}

TEST_P(compiling, instances_share_the_modules_globals) {
  const auto m = reach::module::compile(q.device(), scaling);
  reach::buffer<float> floats(q, std::vector{1.0F, 2.0F});
  reach::buffer<long> longs(q, std::vector{3L});
  m.host_function<void(float)>("set_offset")(10);
  q.launch(m.kernel("blas::scale<float>"), 2, 3.0F, floats.data());
  q.launch(m.kernel("blas::scale< std::int64_t >"), 1, 2L, longs.data());
  EXPECT_THAT(q.read(floats), ElementsAre(13, 16));
  EXPECT_THAT(q.read(longs), ElementsAre(16));
  EXPECT_THAT([&] { std::ignore = m.kernel("blas::scale<no_such_type>"); },
              testing::ThrowsMessage<reach::compile_error>(HasSubstr("'no_such_type'")));
  EXPECT_THAT([&] { std::ignore = m.kernel("blas::scale<int>); int injected = (0 > 1 ? 1 : sizeof(x<int>"); },
              refuses("unknown kernel"));
  EXPECT_THAT([&] { std::ignore = m.kernel("cuont"); }, refuses("did you mean 'count'"));
}

TEST_P(compiling, wrong_arguments_show_the_signature) {
  const reach::kernel scale = reach::module::compile(q.device(), scaling).kernel("blas::scale<float>");
  reach::buffer<float> x(q, 1);
  reach::buffer<double> wide(q, 1);
  const std::string signature = "blas::scale<float>(float factor, float *x)";
  EXPECT_THAT([&] { q.launch(scale, 1, x.data()); }, refuses("number of arguments is 1", signature));
  EXPECT_THAT([&] { q.launch(scale, 1, 2.0, x.data()); }, refuses("argument 1 is an 8-byte real", signature));
  EXPECT_THAT([&] { q.launch(scale, 1, 2, x.data()); }, refuses("argument 1 is a 4-byte integer", signature));
  EXPECT_THAT([&] { q.launch(scale, 1, 2.0F, wide.data()); },
              refuses("argument 2 is a pointer to an 8-byte real", signature));
}

TEST_P(compiling, a_module_may_go_while_its_kernel_is_queued) {
  reach::buffer<int> out(q, 100000);
  q.launch(reach::module::compile(q.device(), scaling).kernel("count"), out.size(), out.data());
  EXPECT_EQ(q.read(out), counting<int>(out.size()));
}

TEST_P(compiling, full_cxx_and_failures) {
  const auto m = reach::module::compile(q.device(), R"(
    #include <map>
    #include <numeric>
    [[reach::kernel]] void look_up(int key, double* out) {
      const std::map<int, double> table{{1, std::exp(0.0)}, {2, std::gcd(12, 18)}};
      *out = table.at(key);
    })");
  reach::buffer<double> out(q, 1);
  q.launch(m.kernel("look_up"), 1, 2, out.data());
  EXPECT_THAT(q.read(out), ElementsAre(6));
  q.launch(m.kernel("look_up"), 1, 3, out.data());
  EXPECT_EQ(next_failure().exception_type(), "std::out_of_range");
}

TEST_P(compiling, a_device_with_no_image_is_served_from_portable_ir) {
  reach::buffer<int> out(q, 5);
  const char* other = info().is_host != 0 ? "spirv" : "host";
  const scratch_folder folder;
  const std::string source = folder.write("k.cpp", scaling);
  const char* path = source.c_str();
  ASSERT_EQ(reach_module_write(&path, 1, nullptr, other, folder.path("k.rmod").c_str()), REACH_OK)
      << reach_last_error();
  q.launch(reach::module::load(q.device(), folder.path("k.rmod")).kernel("count"), 5, out.data());
  EXPECT_EQ(q.read(out), counting<int>(5));
}

TEST_P(compiling, host_functions_size_a_work_array_and_launch) {
  const auto m = reach::module::compile(q.device(), R"(
    [[reach::kernel]] void fill(char* work) { work[reach::global_id()] = 7; }
    [[reach::host]] std::size_t scratch_bytes(int level) {
      if (level < 0)
        throw std::domain_error("level " + std::to_string(level));
      return std::size_t{1} << (2 * level);
    }
    [[reach::host]] void run(reach::queue& q, char* work, int level) { q.launch<fill>(scratch_bytes(level), work); }
    [[reach::host]] std::string greeting(const std::string& name) { return "hello " + name; }
    [[reach::host]] void append(long* number, int digit) { *number = *number * 10 + digit; }
  )");
  const auto scratch_bytes = m.host_function<std::size_t(int)>("scratch_bytes");
  reach::buffer<char> work(q, scratch_bytes(3));
  m.host_function<void(reach::queue&, char*, int)>("run")(q, work.data(), 3);
  EXPECT_EQ(q.read(work), std::vector<char>(64, 7));
  EXPECT_THAT([&] { scratch_bytes(-1); }, testing::ThrowsMessage<std::domain_error>("level -1"));
  EXPECT_EQ(m.host_function<std::string(const std::string&)>("greeting")("you"), "hello you");
  EXPECT_THAT([&] { std::ignore = m.host_function<int(int)>("scratch_bytes"); },
              refuses("the result is a 4-byte integer", "std::size_t scratch_bytes(int level)"));

  long number = 0;
  q.call(m.host_function<void(long*, int)>("append"), &number, 1);
  q.call(m.host_function<void(long*, int)>("append"), &number, 2);
  q.wait();
  EXPECT_EQ(number, 12);
}

class solver {
public:
  solver(const std::string& source, const std::string& weight) : source_(source), weight_(weight) {}
  float operator()(std::size_t i) const {
    return source_(static_cast<float>(i)) * static_cast<float>(weight_(static_cast<int>(i), 2));
  }

private:
  reach::function<float(float)> source_;
  reach::function<int(int, long)> weight_;
};

TEST_P(compiling, functions_supplied_at_run_time) {
  EXPECT_THAT(evaluate(3, solver("x * x", "x + y")), ElementsAre(0, 3, 16));
  const solver other("[](float t) { return std::sqrt(t * t) + 1; }", "max<long>(x, y) // the larger");
  EXPECT_THAT(evaluate(4, other), ElementsAre(2, 4, 6, 12));
  EXPECT_EQ(other(3), 12);
  EXPECT_THAT([] { solver("x +", "1"); },
              testing::ThrowsMessage<reach::compile_error>(HasSubstr("expected expression")));

  reach::buffer<float> out(q, 4);
  const auto apply = [to = out.data()](reach::function<float(float)> f) {
    to[reach::global_id()] = f(static_cast<float>(reach::global_id()));
  };
  q.launch(4, apply,
           reach::function<float(float)>(
               "[](float x) { static const std::vector<float> table{5, 6, 7}; return table.at(x); }"));
  EXPECT_EQ(next_failure().item(), 3);
  EXPECT_THAT(q.read(out), ElementsAre(5, 6, 7, 0));
  q.launch(1, apply, reach::function<float(float)>());
  EXPECT_EQ(next_failure().exception_type(), "reach::error");
}

TEST(sources, a_functions_macros_may_have_everyday_names) {
  using function = reach::function<float(float)>;
  EXPECT_EQ(function("x * W + X + none + frame", "{defines: {W: 10, X: 1, none: 2, frame: 3}}")(2), 26);
  EXPECT_THAT([] { function("x", "{defines: {reach_function_host: 'other'}}"); }, refuses("starts with 'reach_'"));
}

TEST_P(compiling, options_for_one_mode) {
  const std::string mode = GetParam().substr(0, GetParam().find(':'));
  const auto m = reach::module::compile(q.device(), "[[reach::host]] int value() { return A + B; }",
                                        "{defines: {A: 10, B: 1}, modes: {" + mode + ": {defines: {B: 2}}}}");
  EXPECT_EQ(m.host_function<int()>("value")(), 12);
}

template <class T>
T defined_as(const reach::compile_options& options, const std::string& type) {
  const std::string source = "static_assert(std::is_same_v<decltype(VALUE), " + type +
                             ">); [[reach::host]] auto value() { return 1 - -VALUE - 1 ? VALUE : VALUE; }";
  return reach::module::compile(reach::device("host"), source, options).host_function<T()>("value")();
}

TEST(sources, numbers_are_exact_and_strings_whole) {
  using options = reach::compile_options;
  EXPECT_EQ(defined_as<double>(options().define("VALUE", 1.0 / 3), "double"), 1.0 / 3);
  EXPECT_EQ(defined_as<float>(options().define("VALUE", -0.1F), "float"), -0.1F);
  EXPECT_EQ(defined_as<long double>(options().define("VALUE", 1.0L / 3), "long double"), 1.0L / 3);
  EXPECT_EQ(defined_as<double>(options().define("VALUE", -HUGE_VAL), "double"), -HUGE_VAL);
  EXPECT_EQ(defined_as<int>(options().define("VALUE", INT32_MIN), "int"), INT32_MIN);
  EXPECT_EQ(defined_as<std::size_t>(options().define("VALUE", SIZE_MAX), "std::size_t"), SIZE_MAX);
  EXPECT_EQ(defined_as<double>(options().define("T", "double").define("VALUE", "T(1\n+ 2)"), "T"), 3);
  EXPECT_THAT([] { options().define("A B", 1); }, refuses("not the name of a macro"));
}

TEST(sources, errors_have_clangs_text) {
  const reach::device host("host");
  const auto fails_with = [](const char* text) {
    return testing::ThrowsMessage<reach::compile_error>(HasSubstr(text));
  };
  EXPECT_THAT([&] { reach::module::compile(host, "\nint x = y;"); },
              fails_with(":2:9: error: use of undeclared identifier 'y'"));
  EXPECT_THAT([&] { reach::module::compile(host, "#include \"absent.hpp\""); },
              fails_with("'absent.hpp' file not found"));
  EXPECT_THAT([&] { reach::module::compile(host, "[[reach::kernel]] void k() { std::remove(\"\"); }"); },
              fails_with("cannot use files"));
  EXPECT_THAT([&] { reach::module::compile(host, "", reach::compile_options().flag("--nonsense")); },
              fails_with("--nonsense"));
  EXPECT_THAT([&] { reach::module::compile_file(host, "absent.cpp"); }, refuses("cannot read 'absent.cpp'"));
  EXPECT_THAT([&] { reach::module::compile(host, "int f(); [[reach::host]] int g() { return f(); }"); },
              refuses("undefined symbol"));
  EXPECT_THAT([&] { reach::module::compile(host, "int early = (throw std::runtime_error(\"at the start\"), 1);"); },
              refuses("at the start"));
  EXPECT_THAT(reach::module::compile(host, "#warning mind").log(), HasSubstr("warning: mind"));
}

/// Its exception's class goes when the module does.
reach::module throwing_module(const std::string& more = "") {
  return reach::module::compile(reach::device("host"), R"(
    struct own_error : std::exception { const char* what() const noexcept override { return "its own"; } };
    [[reach::host]] void raise_own() { throw own_error(); })" +
                                                           more);
}

void queue_raise_own(reach::queue& on) {
  const reach::module m = throwing_module();
  reach_host_function* function = nullptr;
  ASSERT_EQ(reach_module_find_host_function(m.handle(), "raise_own", &function), REACH_OK);
  ASSERT_EQ(reach_queue_call_host_function(on.handle(), function, nullptr, 0), REACH_OK);
}

TEST(sources, a_constructors_exception_outlives_its_module) {
  EXPECT_THAT([] { throwing_module("int early = (raise_own(), 1);"); }, refuses("its own"));
}

TEST(sources, a_direct_calls_exception_outlives_its_module) {
  EXPECT_THAT([] { throwing_module().host_function<void()>("raise_own")(); },
              testing::ThrowsMessage<std::exception>("its own"));
}

TEST_P(compiling, a_queued_calls_exception_outlives_its_module) {
  queue_raise_own(q);
  EXPECT_THAT([&] { q.wait(); }, refuses("its own"));
  queue_raise_own(q);
  testing::internal::CaptureStderr();
  q = reach::queue(q.device());
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("no wait had reported: its own"));
  EXPECT_EQ(std::uncaught_exceptions(), 0);
}

TEST(sources, files_as_people_save_them) {
  const scratch_folder folder;
  folder.write("in clude/größe.hpp", "\xEF\xBB\xBF#pragma once\r\nconstexpr int größe = 4;\r\n");
  folder.write(
      "-odd.cpp",
      "\xEF\xBB\xBF/* a\r\n block */\r\n#include \"größe.hpp\"\r\n[[reach::host]] int maß() { return größe; }\r\n"
      "template <int N> [[reach::kernel]] void k() {} // no line end");
  const scoped_variable home("HOME", folder.path());
  const auto m = reach::module::compile_file(reach::device("host"), "~/-odd.cpp",
                                             reach::compile_options().include_path("~/in clude"));
  EXPECT_EQ(m.host_function<int()>("maß")(), 4);
  EXPECT_EQ(m.kernel("k<1 + 2>").name(), "k<3>");
}

TEST(sources, a_template_is_found_in_any_file) {
  const scratch_folder folder;
  const auto m = reach::module::compile_files(
      reach::device("host"), {folder.write("first.cpp", "template <int N> [[reach::kernel]] void k() {}"),
                              folder.write("second.cpp", "int unrelated;")});
  EXPECT_EQ(m.kernel("k<3>").name(), "k<3>");
  EXPECT_THAT([&] { std::ignore = m.kernel("k<int>"); }, refuses("looking in ", "first.cpp", "second.cpp"));
}

TEST(sources, many_threads_and_many_modules) {
  std::vector<int> results(6);
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (int n = 0; n < 6; ++n) {
      threads.emplace_back([n, &results] {
        const auto m = reach::module::compile(reach::device("host"), "[[reach::host]] int n() { return N; }",
                                              reach::compile_options().define("N", n));
        results[n] = m.host_function<int()>("n")();
      });
    }
  }
  EXPECT_EQ(results, counting<int>(6));
}

} // namespace
