#include "libcore/ucx/trial.hpp"

#include <sys/mman.h>

#include "libcore/base/files.hpp"
#include "libcore/base/helper.hpp"
#include "libcore/base/library.hpp"

namespace ompitool {
namespace {

struct UcxTrial {
  std::string libucp;
  StringMap settings;

  OMPITOOL_FIELDS(libucp, settings)
};

struct UcxVerdict {
  std::string refusal;

  OMPITOOL_FIELDS(refusal)
};

/// The messages of a log, without the time and the place in UCX's source that start each line.
std::string messages_in(const std::string& log) {
  constexpr std::string_view label = " UCX ";
  Strings messages;
  for (const auto& line : lines_of(log)) {
    if (const auto at = line.find(label); at != std::string::npos) {
      add_unique(messages, line.substr(at + label.size()));
    }
  }

  return excerpt(join(messages, "; "));
}

UcxVerdict start_ucx(const UcxTrial& trial) {
  const Fd log(memfd_create("ucx-log", 0));
  const std::string log_path = fmt::format("/proc/self/fd/{}", log.get());
  for (const auto& [name, value] : merged(trial.settings, {{"UCX_LOG_FILE", log_path}, {"UCX_LOG_LEVEL", "warn"}})) {
    setenv(name.c_str(), value.c_str(), 1);
  }

  const SharedLibrary ucx(trial.libucp.empty() ? "libucp.so.0" : trial.libucp, "libucx0");
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  ucx.symbol<void(unsigned*, unsigned*, unsigned*)>("ucp_get_version")(&major, &minor, &patch);

  // Both structures start with a mask of the fields that are set. The context's first field is its features.
  constexpr std::uint64_t has_features = 1;
  constexpr std::uint64_t tag_matching = 1;
  const std::array<std::uint64_t, 64> context_parameters = {has_features, tag_matching};
  const std::array<std::uint64_t, 64> worker_parameters = {};

  // A ucs_status_t is one byte, and 0 is success.
  void* context = nullptr;
  void* worker = nullptr;
  const auto create_context =
      ucx.symbol<std::int8_t(unsigned, unsigned, const void*, const void*, void**)>("ucp_init_version");
  const auto create_worker = ucx.symbol<std::int8_t(void*, const void*, void**)>("ucp_worker_create");
  if (create_context(major, minor, context_parameters.data(), nullptr, &context) == 0 &&
      create_worker(context, worker_parameters.data(), &worker) == 0) {
    ucx.symbol<void(void*)>("ucp_worker_destroy")(worker);
    ucx.symbol<void(void*)>("ucp_cleanup")(context);
    return {};
  }

  ucx.symbol<void()>("ucs_log_flush")();
  const std::string messages = messages_in(try_read(log_path).value_or(""));
  return {messages.empty() ? "it gives no reason" : messages};
}

const HelperTask trial_task("ucx-trial", start_ucx);

}  // namespace

std::string why_ucx_refuses(const std::string& libucp, const StringMap& settings, double timeout) {
  return trial_task.run({libucp, settings}, "UCX", timeout).refusal;
}

bool ucx_variable_names_hardware(const std::string& variable) {
  return variable.ends_with("_TLS") || variable.ends_with("_DEVICES");
}

}  // namespace ompitool
