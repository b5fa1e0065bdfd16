// Asks the kernel for rate limits, which sysfs does not show.
#include <linux/pkt_sched.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

#include "libcore/base/deadline.hpp"
#include "libcore/base/handle.hpp"
#include "libcore/host/collectors.hpp"

namespace ompitool {
namespace {

template <typename Value>
Value read_as(std::string_view bytes) {
  Value value{};
  if (!bytes.empty()) {
    std::memcpy(&value, bytes.data(), std::min(sizeof value, bytes.size()));
  }

  return value;
}

std::string_view after(std::string_view bytes, std::size_t length) {
  return bytes.substr(std::min<std::size_t>(NLMSG_ALIGN(length), bytes.size()));
}

std::string_view attribute(std::string_view bytes, int type) {
  for (auto header = read_as<rtattr>(bytes); header.rta_len >= sizeof header; header = read_as<rtattr>(bytes)) {
    if ((header.rta_type & NLA_TYPE_MASK) == type) {
      return after(bytes.substr(0, header.rta_len), sizeof header);
    }

    bytes = after(bytes, header.rta_len);
  }

  return {};
}

void add_rate(std::string_view message, std::map<std::string, int>& rates) {
  const auto discipline = read_as<tcmsg>(message);
  const std::string_view attributes = after(message, sizeof discipline);
  std::array<char, IF_NAMESIZE> name{};
  if (discipline.tcm_parent != TC_H_ROOT || !attribute(attributes, TCA_KIND).starts_with("tbf") ||
      if_indextoname(static_cast<unsigned>(discipline.tcm_ifindex), name.data()) == nullptr) {
    return;
  }

  const std::string_view options = attribute(attributes, TCA_OPTIONS);
  const auto bytes = std::max<std::uint64_t>(read_as<tc_tbf_qopt>(attribute(options, TCA_TBF_PARMS)).rate.rate,
                                             read_as<std::uint64_t>(attribute(options, TCA_TBF_RATE64)));
  rates[name.data()] = static_cast<int>(std::max<std::uint64_t>(1, bytes / 125'000));
}

}  // namespace

std::map<std::string, int> shaped_rates() {
  std::map<std::string, int> rates;
  const Fd kernel(socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE));
  const struct {
    nlmsghdr header;
    tcmsg body;
  } request{{sizeof request, RTM_GETQDISC, NLM_F_REQUEST | NLM_F_DUMP, 1, 0}, {}};
  if (send(kernel.get(), &request, sizeof request, 0) < 0) {
    return rates;
  }

  std::string buffer(std::size_t{1} << 16U, '\0');
  for (const Deadline deadline(1); wait_ready(kernel.get(), POLLIN, deadline);) {
    const auto count = recv(kernel.get(), buffer.data(), buffer.size(), 0);
    if (count <= 0) {
      break;
    }

    for (std::string_view rest(buffer.data(), static_cast<std::size_t>(count)); !rest.empty();) {
      const auto header = read_as<nlmsghdr>(rest);
      if (header.nlmsg_type != RTM_NEWQDISC) {
        return rates;
      }

      add_rate(after(rest.substr(0, header.nlmsg_len), sizeof header), rates);
      rest = after(rest, header.nlmsg_len);
    }
  }

  return rates;
}

}  // namespace ompitool
