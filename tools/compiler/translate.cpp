#include "commands.hpp"

#include "Pipeline.h"
#include "support/Installation.h"
#include "clang/Frontend.h"

#include <llvm/Linker/Linker.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

#include <chrono>
#include <optional>

namespace reach::tool {
namespace {

constexpr llvm::StringLiteral stage_names[] = {"extracted", "legalised", "optimised", "portable", "lowered"};

class translation {
public:
  llvm::Error parse(arguments rest) {
    std::string target_name = "ptx";
    while (!rest.empty()) {
      if (take_option(rest, "--target", target_name) || take_option(rest, "-o", output_) ||
          take_option(rest, "--stage", stage_) || take_option(rest, "--kernel", only_))
        continue;
      if (rest.front() == "-S" || rest.front() == "-v")
        (rest.front() == "-S" ? is_text_ : is_verbose_) = true;
      else
        job_.Arguments.emplace_back(rest.front());
      rest = rest.drop_front();
    }
    if (!stage_.empty() && !llvm::is_contained(stage_names, stage_))
      return llvm::createStringError("unknown stage '" + stage_ + "': use " +
                                     llvm::join(llvm::ArrayRef(stage_names), ", "));
    if (job_.Arguments == translation().job_.Arguments)
      return llvm::createStringError("'reach translate' needs a source file");
    for (const std::string& each : job_.Arguments) {
      if (output_ != "-" && llvm::sys::fs::is_regular_file(each) && llvm::sys::fs::equivalent(each, output_))
        return llvm::createStringError("the output would overwrite its source '" + each + "'");
    }
    if (llvm::StringRef(target_name).contains(','))
      return llvm::createStringError("'reach translate' takes one target, not '" + target_name + "'");
    llvm::Expected<TargetList> targets = findTargets(target_name);
    if (!targets)
      return targets.takeError();
    target_ = std::move(targets->front());
    if (output_ == "-" && !is_text_ && stage_.empty() && target_->kind() != format::image_kind::ptx)
      return llvm::createStringError("name a file for the binary with -o, or ask for text with -S");
    return llvm::Error::success();
  }

  llvm::Error run() {
    const bool is_valid = runFrontend(job_, context_, llvm::errs(), [&](ParsedUnit& unit, Problems& found) {
      llvm::Module& host = *unit.Code;
      time("parsed");
      Program source(host.getContext(), {&host});
      for (const KernelSource& each : unit.Kernels) {
        if (only_.empty() || each.Signature.name == only_)
          add(source, each, found);
      }
      checkDeviceFunctions(source, host, found);
    });
    if (!is_valid)
      return llvm::createStringError("the source has errors");
    if (!all_)
      return llvm::createStringError(only_.empty() ? "the source has no kernel"
                                                   : "the source has no kernel named '" + only_ + "'");
    if (stage_.empty()) {
      if (llvm::Error problem =
              target_->emit(*all_, is_text_ ? Target::Form::Text : Target::Form::Binary).moveInto(result_))
        return problem;
      time("emitted for " + target_->name());
    }
    return llvm::writeToOutput(output_, [&](llvm::raw_ostream& out) {
      out << result_;
      return llvm::Error::success();
    });
  }

private:
  void time(const llvm::Twine& step) {
    const auto now = std::chrono::steady_clock::now();
    if (is_verbose_)
      llvm::errs() << llvm::formatv("{0,8:f1} ms  {1}\n",
                                    std::chrono::duration<double, std::milli>(now - last_).count(), step);
    last_ = now;
  }

  void add(Program& source, const KernelSource& kernel, Problems& found) {
    const auto observe = [&](Stage reached, const llvm::Module& code) {
      const llvm::StringRef name = stage_names[static_cast<unsigned>(reached)];
      time(name + " " + kernel.Signature.name);
      if (name == stage_)
        llvm::raw_string_ostream(result_) << code;
    };
    const std::optional<PortableKernel> portable =
        makePortable(source, kernel, Visibility::WholeProgram, found, observe);
    if (!portable)
      return;
    if (portable->Description.awaits_functions) {
      found.push_back({.Error = {.Text = "'" + kernel.Signature.name +
                                         "' calls a reach::function, so it has no code until it is launched"}});
      return;
    }
    format::image image;
    auto lowered = lowerKernel(portable->Description, *target_, context_, image);
    if (!lowered) {
      found.push_back({.Error = {.Text = llvm::toString(lowered.takeError())}});
      return;
    }
    observe(Stage::Lowered, **lowered);
    if (!all_)
      all_ = std::move(*lowered);
    else if (llvm::Linker::linkModules(*all_, std::move(*lowered)))
      found.push_back({.Error = {.Text = "cannot put these kernels in one image; choose one with --kernel"}});
  }

  FrontendJob job_{.Arguments = {"-std=c++20", "-isystem", installedPath("include")}};
  std::unique_ptr<Target> target_;
  std::string output_ = "-";
  std::string stage_;
  std::string only_;
  bool is_text_ = false;
  bool is_verbose_ = false;
  llvm::LLVMContext context_;
  std::unique_ptr<llvm::Module> all_;
  std::string result_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

} // namespace

llvm::Error translate(arguments given) {
  translation job;
  if (llvm::Error problem = job.parse(given))
    return problem;
  return job.run();
}

} // namespace reach::tool
