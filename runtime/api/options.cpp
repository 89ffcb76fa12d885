#include "api/options.hpp"

using namespace reach::api;

reach_status reach_options_create(const char* configuration, reach_options** options) {
  return guarded([&] {
    reach_options*& result = required(options, "result");
    result = configuration != nullptr ? new reach_options(configuration) : new reach_options;
  });
}

reach_status reach_options_copy(const reach_options* original, reach_options** options) {
  return guarded([&] {
    reach_options*& result = required(options, "result");
    result = new reach_options(required(original, "original"));
  });
}

void reach_options_destroy(reach_options* options) { delete options; }

reach_status reach_options_define(reach_options* options, const char* name, reach_argument value) {
  return guarded([&] { required(options, "set of options").define(text_of(name, "name"), value); });
}

reach_status reach_options_define_text(reach_options* options, const char* name, const char* text) {
  return guarded([&] { required(options, "set of options").define(text_of(name, "name"), text_of(text, "text")); });
}

reach_status reach_options_add_include_path(reach_options* options, const char* path) {
  return guarded([&] { required(options, "set of options").add_include_path(text_of(path, "path")); });
}

reach_status reach_options_add_flag(reach_options* options, const char* flag) {
  return guarded([&] { required(options, "set of options").add_flag(text_of(flag, "flag")); });
}

reach_status reach_options_add_entry(reach_options* options, const char* name) {
  return guarded([&] { required(options, "set of options").add_entry(text_of(name, "name")); });
}
