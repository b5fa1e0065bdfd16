// Any libfabric provider: tagged messages on RDM endpoints, plain ones on MSG endpoints.
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

#include "libcore/base/files.hpp"
#include "transports/loops.hpp"
#include "transports/ofi/connection.hpp"

namespace ompitool {
namespace {

class OfiLink {
 public:
  explicit OfiLink(const LinkSetup& setup) : buffers_(setup.buffers), ofi_(setup) {
    ofi_.open(setup, [&] {
      tagged_ = ofi_.is_reliable_datagram();

      // RDM providers keep what arrives early; a MSG endpoint needs room for two windows.
      const std::size_t receives = std::min(tagged_ ? 16 : OfiConnection::most_receives, ofi_.info->rx_attr->size);
      for (std::size_t index = 0; index < OfiConnection::most_sends; ++index) {
        idle_sends_.push_back(&contexts_[index]);
      }

      for (std::size_t index = 0; index < receives; ++index) {
        idle_receives_.push_back(&contexts_[OfiConnection::most_sends + index]);
      }

      post_receives();
    });
    inject_bytes_ = setup.tunable("ofi_inject") != 0 ? ofi_.info->tx_attr->inject_size : 0;

    // One round trip makes the providers that connect lazily do so.
    Waiter waiter(setup.control, Waiter::Manner::sleep);
    if (!setup.leads) {
      waiter.until([&] { return try_receive(1); });
    }

    waiter.until([&] { return try_send(buffers_.outgoing(), 1); });
    if (setup.leads) {
      waiter.until([&] { return try_receive(1); });
    }

    waiter.until([&] { return try_flush(); });
    unlink_own_segments();
  }

  bool try_send(const std::byte* data, std::size_t bytes) {
    fid_ep* const endpoint = ofi_.endpoint.get();
    if (bytes <= inject_bytes_) {
      return accepted(tagged_ ? fi_tinject(endpoint, data, bytes, ofi_.peer, tag)
                              : fi_inject(endpoint, data, bytes, ofi_.peer));
    }

    return try_with_context([&](void* context) {
      return tagged_ ? fi_tsend(endpoint, data, bytes, ofi_.descriptor, ofi_.peer, tag, context)
                     : fi_send(endpoint, data, bytes, ofi_.descriptor, ofi_.peer, context);
    });
  }

  bool try_receive(std::size_t) {
    if (arrived_ == 0) {
      progress();
    }
    if (arrived_ == 0) {
      return false;
    }

    --arrived_;
    return true;
  }

  bool try_put(std::size_t offset, std::size_t bytes) {
    return try_with_context([&](void* context) {
      const iovec local{buffers_.outgoing() + offset, bytes};
      const fi_rma_iov remote{ofi_.peer_incoming + offset, bytes, ofi_.peer_key};
      const fi_msg_rma message{&local, &ofi_.descriptor, 1, ofi_.peer, &remote, 1, context, 0};
      return fi_writemsg(ofi_.endpoint.get(), &message, FI_COMPLETION | FI_DELIVERY_COMPLETE);
    });
  }

  bool try_get(std::size_t offset, std::size_t bytes) {
    return try_with_context([&](void* context) {
      return fi_read(ofi_.endpoint.get(), buffers_.incoming() + offset, bytes, ofi_.descriptor, ofi_.peer,
                     ofi_.peer_incoming + offset, ofi_.peer_key, context);
    });
  }

  bool try_flush() {
    progress();
    return idle_sends_.size() == OfiConnection::most_sends;
  }

  /// Receives are posted again here, after the reply has left, so that they cost the round trip nothing.
  void progress() {
    post_receives();
    std::array<fi_cq_entry, 16> entries;
    ssize_t count = fi_cq_read(ofi_.completions.get(), entries.data(), entries.size());
    if (count == -FI_EAGAIN) {
      return;
    }
    if (fi_cq_err_entry error{}; count == -FI_EAVAIL && fi_cq_readerr(ofi_.completions.get(), &error, 0) > 0) {
      count = -std::abs(error.err);
    }

    ofi_.library.check(count, "a transfer");
    for (const auto& entry : std::span(entries.data(), static_cast<std::size_t>(count))) {
      auto* context = static_cast<fi_context2*>(entry.op_context);
      if (context == nullptr) {
        continue;  // some providers complete injected sends too
      }

      const bool is_receive = context >= &contexts_[OfiConnection::most_sends];
      (is_receive ? idle_receives_ : idle_sends_).push_back(context);
      arrived_ += is_receive ? 1 : 0;
    }
  }

  [[nodiscard]] std::string describe() const {
    return fmt::format("{} on {}, {}, libfabric {}", ofi_.info->fabric_attr->prov_name,
                       or_empty(ofi_.info->domain_attr->name), tagged_ ? "RDM tagged" : "MSG", ofi_.library.version());
  }

 private:
  static constexpr std::uint64_t tag = 1;

  /// The shm provider names its segment after the process. Both ends have mapped it by now.
  static void unlink_own_segments() {
    for (const auto& name : list_folder("/dev/shm")) {
      if (name.starts_with(fmt::format("{}:{}:", getpid(), getuid()))) {
        unlink(("/dev/shm/" + name).c_str());
      }
    }
  }

  bool accepted(ssize_t status) {
    if (status == -FI_EAGAIN) {
      progress();
    } else {
      ofi_.library.check(status, "starting a transfer");
    }

    return status == 0;
  }

  template <typename Start>
  bool try_with_context(Start&& start) {
    if (!accepted(idle_sends_.empty() ? -FI_EAGAIN : start(idle_sends_.back()))) {
      return false;
    }

    idle_sends_.pop_back();
    return true;
  }

  void post_receives() {
    for (; !idle_receives_.empty(); idle_receives_.pop_back()) {
      fid_ep* const endpoint = ofi_.endpoint.get();
      const auto status = tagged_ ? fi_trecv(endpoint, buffers_.incoming(), buffers_.capacity(), ofi_.descriptor,
                                             FI_ADDR_UNSPEC, tag, 0, idle_receives_.back())
                                  : fi_recv(endpoint, buffers_.incoming(), buffers_.capacity(), ofi_.descriptor,
                                            FI_ADDR_UNSPEC, idle_receives_.back());
      if (status == -FI_EAGAIN) {
        return;
      }

      ofi_.library.check(status, "posting a receive");
    }
  }

  const Buffers& buffers_;
  std::array<fi_context2, OfiConnection::most_sends + OfiConnection::most_receives> contexts_{};
  std::vector<fi_context2*> idle_sends_, idle_receives_;
  OfiConnection ofi_;
  bool tagged_ = true;
  std::size_t inject_bytes_ = 0, arrived_ = 0;
};
static_assert(OneSidedLink<OfiLink>);

}  // namespace

std::unique_ptr<Endpoint> open_ofi(const LinkSetup& setup) {
  return std::make_unique<LinkEndpoint<OfiLink>>(setup);
}

}  // namespace ompitool
