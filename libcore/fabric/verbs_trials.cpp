// Whether libibverbs sees each device, and may register memory on it.
#include "libcore/base/helper.hpp"
#include "libcore/base/units.hpp"
#include "libcore/fabric/inquiry.hpp"
#include "libcore/fabric/libverbs.hpp"

namespace ompitool {
namespace {

std::string try_registration(const Libverbs& verbs, ibv_device* device) {
  const Owned<ibv_context> context(verbs.open_device_(device), verbs.close_device_);
  if (!context) {
    return "ibv_open_device: " + system_reason();
  }

  const Owned<ibv_pd> domain(verbs.alloc_pd_(context.get()), verbs.dealloc_pd_);
  if (!domain) {
    return "ibv_alloc_pd: " + system_reason();
  }

  std::vector<char> memory(9 * MiB);  // just past systemd's default limit
  const Owned<ibv_mr> region(verbs.reg_mr_(domain.get(), memory.data(), memory.size(), IBV_ACCESS_LOCAL_WRITE),
                             verbs.dereg_mr_);
  return region ? "" : "ibv_reg_mr of 9 MiB: " + system_reason();
}

VerbsTrials try_each_device(const Nothing& /*request*/) {
  VerbsTrials trials;
  try {
    const Libverbs verbs;
    int count = 0;
    const Owned<ibv_device*> devices(verbs.get_device_list_(&count), verbs.free_device_list_);
    for (int index = 0; devices && index < count; ++index) {
      ibv_device* device = devices.get()[index];

      // The limit is the process's, so a few devices tell as much as hundreds of virtual functions.
      trials.devices[device->name] = index < 8 ? try_registration(verbs, device) : "";
    }
  } catch (const Error& error) {
    trials.problem = error.what();
  }

  return trials;
}

const HelperTask verbs_task("verbs", try_each_device);

}  // namespace

VerbsTrials try_verbs_devices(double timeout) {
  return verbs_task.run({}, "libibverbs", timeout);
}

}  // namespace ompitool
