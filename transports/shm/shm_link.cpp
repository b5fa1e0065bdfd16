// Shared memory: a ring for each direction, and single copy by CMA for large messages.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <array>
#include <atomic>
#include <bit>

#include "libcore/base/environment.hpp"
#include "libcore/base/units.hpp"
#include "transports/loops.hpp"

namespace ompitool {
namespace {

class ShmLink {
 public:
  explicit ShmLink(const LinkSetup& setup)
      : buffers_(setup.buffers),
        leads_(setup.leads),
        chunk_bytes_(std::bit_ceil(std::clamp(setup.tunable("shm_ring_size"), 64 * KiB, 64 * MiB)) / slot_count) {
    attach(setup.control);
    choose_mechanism(setup);
  }

  bool try_send(const std::byte* data, std::size_t bytes) {
    if (bytes >= cma_from_) {
      return try_offer(data, bytes);
    }
    if (bytes <= inline_bytes) {
      return try_publish(data, bytes);
    }

    while (sent_bytes_ < bytes) {
      if (!has_room()) {
        return false;
      }

      const std::size_t length = std::min(chunk_bytes_, bytes - sent_bytes_);
      std::memcpy(chunk(out_chunks_, written_), data + sent_bytes_, length);
      try_publish(data, 0);
      sent_bytes_ += length;
    }

    sent_bytes_ = 0;
    return true;
  }

  bool try_receive(std::size_t bytes) {
    if (bytes >= cma_from_) {
      return try_accept(bytes);
    }

    do {
      const Slot* slot = next_slot();
      if (slot == nullptr) {
        return false;
      }

      const std::size_t length = std::min(chunk_bytes_, bytes - received_bytes_);
      std::memcpy(buffers_.incoming() + received_bytes_,
                  bytes <= inline_bytes ? slot->payload.data() : chunk(in_chunks_, read_), length);
      in_->consumed.value.store(++read_, std::memory_order_release);
      received_bytes_ += length;
    } while (received_bytes_ < bytes);
    received_bytes_ = 0;
    return true;
  }

  bool try_put(std::size_t offset, std::size_t bytes) {
    return copy(process_vm_writev, buffers_.outgoing() + offset, peer_incoming_ + offset, bytes);
  }

  bool try_get(std::size_t offset, std::size_t bytes) {
    return copy(process_vm_readv, buffers_.incoming() + offset, peer_incoming_ + offset, bytes);
  }

  static bool try_flush() { return true; }
  static void progress() {}
  [[nodiscard]] std::string describe() const { return description_; }

 private:
  static constexpr std::uint32_t slot_count = 64;
  static constexpr std::size_t inline_bytes = 56;

  /// The ready marker, the length and a small payload share one cache line.
  struct alignas(128) Slot {
    std::atomic<std::uint32_t> sequence;
    std::uint32_t length;
    std::array<std::byte, inline_bytes> payload;
  };
  struct alignas(128) Counter {
    std::atomic<std::uint32_t> value;
  };
  struct alignas(4096) Ring {
    std::array<Slot, slot_count> slots;
    /// `consumed` also accepts an offer; the other two say whose half of it is done.
    Counter consumed, pushed, pulled;
  };

  /// The segment has no name, so nothing can stay behind, even after SIGKILL.
  void attach(Channel& control) {
    const std::size_t half = sizeof(Ring) + slot_count * chunk_bytes_;
    Fd file(leads_ ? memfd_create("ompitool", MFD_CLOEXEC) : -1);
    if (leads_ && ftruncate(file.get(), static_cast<off_t>(2 * half)) != 0) {
      throw unavailable("cannot make a shared segment: {}", system_reason());
    }

    const std::string node = host_name() + try_read("/proc/sys/kernel/random/boot_id").value_or("");
    const Strings peer = control.exchange({node, std::to_string(getpid()), std::to_string(file.get()),
                                           std::to_string(reinterpret_cast<std::uintptr_t>(buffers_.incoming()))});
    if (peer[0] != node) {
      throw unavailable("shm needs both ends on one node; use tcp, ofi or verbs");
    }

    peer_ = static_cast<pid_t>(LinkSetup::number(peer[1]));
    peer_incoming_ = LinkSetup::number(peer[3]);
    if (!leads_) {
      const std::string path = fmt::format("/proc/{}/fd/{}", peer_, LinkSetup::number(peer[2]));
      std::error_code error;
      if (fs::read_symlink(path, error).string().starts_with("/memfd:ompitool")) {
        file = Fd(open(path.c_str(), O_RDWR | O_CLOEXEC));
      }
    }

    void* memory = mmap(nullptr, 2 * half, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file.get(), 0);
    if (memory == MAP_FAILED) {
      throw unavailable("cannot map the peer's segment; run both ends as one user, in one container");
    }

    segment_ = {static_cast<std::byte*>(memory), [half](std::byte* start) { munmap(start, 2 * half); }};
    std::byte* const outward = segment_.get() + (leads_ ? 0 : half);
    std::byte* const inward = segment_.get() + (leads_ ? half : 0);
    out_ = reinterpret_cast<Ring*>(outward);
    in_ = reinterpret_cast<Ring*>(inward);
    out_chunks_ = outward + sizeof(Ring);
    in_chunks_ = inward + sizeof(Ring);
    prctl(PR_SET_PTRACER, peer_);
    control.exchange({});  // the leader's descriptor must stay open until the peer has it
  }

  void choose_mechanism(const LinkSetup& setup) {
    enum { automatic, cma, ring };
    const auto choice = setup.tunable("shm_mechanism");
    std::string denial = "shm_mechanism is ring";
    if (choice != ring) {
      const iovec local{buffers_.scratch(), 1}, remote{reinterpret_cast<void*>(peer_incoming_), 1};
      denial = process_vm_readv(peer_, &local, 1, &remote, 1, 0) == 1 ? "" : "CMA is denied: " + system_reason();
      if (const std::string theirs = setup.control.exchange({denial})[0]; denial.empty()) {
        denial = theirs;
      }
    }

    if (!denial.empty() && (choice == cma || setup.request.one_sided)) {
      throw unavailable("{} needs CMA, but {}; see `ompitool probe`",
                        choice == cma ? "shm_mechanism = cma" : "put and get over shm", denial);
    }

    if (denial.empty()) {
      cma_from_ = std::max<std::uint64_t>(setup.tunable("shm_cma_threshold"), inline_bytes + 1);
    }

    description_ = denial.empty() ? fmt::format("ring; CMA from {}", format_size(cma_from_))
                                  : fmt::format("ring only ({})", denial);
  }

  [[nodiscard]] std::byte* chunk(std::byte* chunks, std::uint32_t position) const {
    return chunks + position % slot_count * chunk_bytes_;
  }

  bool has_room() {
    if (written_ - known_consumed_ == slot_count) {
      known_consumed_ = out_->consumed.value.load(std::memory_order_acquire);
    }

    return written_ - known_consumed_ < slot_count;
  }

  bool try_publish(const void* payload, std::size_t bytes) {
    if (!has_room()) {
      return false;
    }

    Slot& slot = out_->slots[written_ % slot_count];
    std::memcpy(slot.payload.data(), payload, bytes);
    slot.length = static_cast<std::uint32_t>(bytes);
    slot.sequence.store(++written_, std::memory_order_release);

    // Looking now costs nothing, because the message is on its way.
    if (written_ - known_consumed_ == slot_count - 1) {
      known_consumed_ = out_->consumed.value.load(std::memory_order_acquire);
    }

    return true;
  }

  [[nodiscard]] const Slot* next_slot() const {
    const Slot& slot = in_->slots[read_ % slot_count];
    return slot.sequence.load(std::memory_order_acquire) == read_ + 1 ? &slot : nullptr;
  }

  bool copy(decltype(process_vm_readv)& call, const std::byte* ours, std::uintptr_t theirs, std::size_t bytes) const {
    const iovec local{const_cast<std::byte*>(ours), bytes}, remote{reinterpret_cast<void*>(theirs), bytes};
    if (call(peer_, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(bytes)) {
      return true;
    }

    throw unavailable("CMA failed: {}", errno == ESRCH ? "the peer has ended or was killed" : system_reason());
  }

  /// Each end always copies the same half, which then stays in its cache.
  void copy_own_half(decltype(process_vm_readv)& call, const std::byte* ours, std::uintptr_t theirs,
                     std::size_t bytes) const {
    const std::size_t middle = bytes / 128 * 64, start = leads_ ? 0 : middle;
    copy(call, ours + start, theirs + start, leads_ ? middle : bytes - middle);
  }

  bool try_offer(const std::byte* data, std::size_t bytes) {
    if (offer_ == Offer::none && try_publish(&data, sizeof data)) {
      offer_ = Offer::made;
    }

    if (offer_ == Offer::made && out_->consumed.value.load(std::memory_order_acquire) == written_) {
      copy_own_half(process_vm_writev, data, peer_incoming_, bytes);
      out_->pushed.value.store(written_, std::memory_order_release);
      offer_ = Offer::half_done;
    }

    if (offer_ != Offer::half_done || out_->pulled.value.load(std::memory_order_acquire) != written_) {
      return false;
    }

    offer_ = Offer::none;
    return true;
  }

  bool try_accept(std::size_t bytes) {
    if (const Slot* slot = accepted_ ? nullptr : next_slot()) {
      std::uintptr_t source = 0;
      std::memcpy(&source, slot->payload.data(), sizeof source);
      in_->consumed.value.store(++read_, std::memory_order_release);
      copy_own_half(process_vm_readv, buffers_.incoming(), source, bytes);
      in_->pulled.value.store(read_, std::memory_order_release);
      accepted_ = true;
    }

    return accepted_ && in_->pushed.value.load(std::memory_order_acquire) == read_ && std::exchange(accepted_, false);
  }

  enum class Offer { none, made, half_done };

  const Buffers& buffers_;
  bool leads_;
  std::size_t chunk_bytes_, cma_from_ = SIZE_MAX;
  Ring *out_ = nullptr, *in_ = nullptr;
  std::byte *out_chunks_ = nullptr, *in_chunks_ = nullptr;
  std::uint32_t written_ = 0, known_consumed_ = 0, read_ = 0;
  std::size_t sent_bytes_ = 0, received_bytes_ = 0;
  Offer offer_ = Offer::none;
  bool accepted_ = false;
  pid_t peer_ = 0;
  std::uintptr_t peer_incoming_ = 0;
  Owned<std::byte> segment_;
  std::string description_;
};
static_assert(OneSidedLink<ShmLink>);

}  // namespace

std::unique_ptr<Endpoint> open_shm(const LinkSetup& setup) {
  return std::make_unique<LinkEndpoint<ShmLink>>(setup);
}

}  // namespace ompitool
