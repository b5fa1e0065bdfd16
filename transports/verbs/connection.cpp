#include "transports/verbs/connection.hpp"

#include "libcore/base/environment.hpp"
#include "libcore/host/collectors.hpp"

namespace ompitool {
namespace {

void require(bool succeeded, const char* call) {
  if (!succeeded) {
    throw unavailable("{} failed: {}; see `ompitool probe`", call, system_reason());
  }
}

/// The IP address by which librdmacm finds the device; the control connection's, if it is on one.
std::string rdma_address(const std::string& device, const std::string& control_address) {
  Root root;
  const auto interfaces = collect_interfaces(root);
  Strings names, addresses, off_ethernet;
  for (const auto& adapter : collect_adapters(root)) {
    if (!adapter.uses_verbs()) {
      continue;
    }

    names.push_back(adapter.name);
    for (const auto& interface : interfaces) {
      if (adapter.active() && (device.empty() || device == adapter.name) && has(adapter.interfaces, interface.name)) {
        for (const auto& address : interface.addresses) {
          (adapter.is_ethernet() ? addresses : off_ethernet).push_back(split(address, "/")[0]);
        }
      }
    }
  }

  // Beside InfiniBand, an Ethernet port that can do RDMA is usually the management network.
  if (!off_ethernet.empty()) {
    addresses = off_ethernet;
  }
  if (names.empty()) {
    throw unavailable("{} has no RDMA device; see `ompitool probe`", host_name());
  }
  if (!device.empty() && !has(names, device)) {
    throw unavailable("{} has no RDMA device {}; choose from {}", host_name(), printable(device), join(names));
  }

  if (addresses.empty()) {
    throw unavailable("{} has no active port with an IP address, which librdmacm needs; on InfiniBand, configure IPoIB",
                      device.empty() ? host_name() : device);
  }

  return has(addresses, control_address) ? control_address : addresses[0];
}

}  // namespace

Owned<rdma_cm_id> VerbsConnection::new_id() {
  rdma_cm_id* made = nullptr;
  require(manager.create_id_(events.get(), &made, nullptr, RDMA_PS_TCP) == 0, "rdma_create_id");
  return {made, manager.destroy_id_};
}

std::pair<rdma_cm_id*, std::string> VerbsConnection::await_event(rdma_cm_event_type expected, Channel& control) {
  Waiter(control, Waiter::Manner::yield).until([&] { return wait_ready(events->fd, POLLIN, Deadline(0.01)); });
  rdma_cm_event* event = nullptr;
  require(manager.get_cm_event_(events.get(), &event) == 0, "rdma_get_cm_event");
  const Owned<rdma_cm_event> owner(event, manager.ack_cm_event_);
  if (event->event != expected) {
    throw unavailable("connecting failed with {} (status {}); check that both ends use one kind of fabric",
                      manager.event_str_(event->event), event->status);
  }

  const auto& connection = event->param.conn;
  const bool has_data = expected == RDMA_CM_EVENT_CONNECT_REQUEST && connection.private_data != nullptr;
  return {event->id,
          has_data ? std::string(static_cast<const char*>(connection.private_data), connection.private_data_len) : ""};
}

void VerbsConnection::create_queue_pair(const LinkSetup& setup) {
  domain = {verbs.alloc_pd_(id->verbs), verbs.dealloc_pd_};
  require(domain != nullptr, "ibv_alloc_pd");
  completions = {verbs.create_cq_(id->verbs, 2 * queue_depth, nullptr, nullptr, 0), verbs.destroy_cq_};
  require(completions != nullptr, "ibv_create_cq");
  const int access =
      IBV_ACCESS_LOCAL_WRITE | (setup.request.one_sided ? IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE : 0);
  region = {verbs.reg_mr_(domain.get(), setup.buffers.all().data(), setup.buffers.all().size(), access),
            verbs.dereg_mr_};
  require(region != nullptr, "ibv_reg_mr (check `ulimit -l`)");

  // No query tells how much a device takes inline.
  for (inline_bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(setup.tunable("verbs_inline_size"), 4096));;
       inline_bytes /= 2) {
    ibv_qp_init_attr attributes{};
    attributes.send_cq = attributes.recv_cq = completions.get();
    attributes.cap = {queue_depth, queue_depth, 1, 1, inline_bytes};
    attributes.qp_type = IBV_QPT_RC;
    if (manager.create_qp_(id.get(), domain.get(), &attributes) == 0) {
      break;
    }

    require(inline_bytes > 0, "rdma_create_qp");
  }

  queue_pair = {id->qp, [this](ibv_qp*) { manager.destroy_qp_(id.get()); }};
}

void VerbsConnection::open(const LinkSetup& setup, const std::function<void()>& post_receives) {
  Channel& control = setup.control;
  SocketAddress own = SocketAddress::resolve(rdma_address(setup.request.device, control.local_address()), 0).at(0);
  events = {manager.create_event_channel_(), manager.destroy_event_channel_};
  require(events != nullptr, "rdma_create_event_channel (is the rdma_ucm module loaded?)");
  rdma_conn_param parameters{};
  parameters.responder_resources = RDMA_MAX_RESP_RES;
  parameters.initiator_depth = RDMA_MAX_INIT_DEPTH;
  parameters.retry_count = parameters.rnr_retry_count = 7;
  if (setup.leads) {
    const Strings peer = control.exchange({"", "", ""});
    SocketAddress target = SocketAddress::resolve(peer[0], static_cast<int>(LinkSetup::number(peer[1]))).at(0);
    id = new_id();
    require(manager.resolve_addr_(id.get(), own.get(), target.get(), 5000) == 0, "rdma_resolve_addr");
    await_event(RDMA_CM_EVENT_ADDR_RESOLVED, control);
    require(manager.resolve_route_(id.get(), 5000) == 0, "rdma_resolve_route");
    await_event(RDMA_CM_EVENT_ROUTE_RESOLVED, control);
    create_queue_pair(setup);
    post_receives();
    parameters.private_data = peer[2].data();
    parameters.private_data_len = static_cast<std::uint8_t>(peer[2].size());
    require(manager.connect_(id.get(), &parameters) == 0, "rdma_connect");
  } else {
    listener = new_id();
    require(manager.bind_addr_(listener.get(), own.get()) == 0 && manager.listen_(listener.get(), 1) == 0,
            "rdma_listen");
    const std::string cookie = random_token();
    control.exchange({own.host(), std::to_string(ntohs(listener->route.addr.src_sin.sin_port)), cookie});
    const auto [caller, shown] = await_event(RDMA_CM_EVENT_CONNECT_REQUEST, control);
    id = {caller, manager.destroy_id_};
    if (!shown.starts_with(cookie)) {
      throw unavailable("a stranger connected to the RDMA port; run again");
    }

    create_queue_pair(setup);
    post_receives();
    require(manager.accept_(id.get(), &parameters) == 0, "rdma_accept");
  }

  await_event(RDMA_CM_EVENT_ESTABLISHED, control);
  const Strings remote = control.exchange(
      {std::to_string(reinterpret_cast<std::uintptr_t>(setup.buffers.incoming())), std::to_string(region->rkey)});
  peer_incoming = LinkSetup::number(remote[0]);
  peer_key = static_cast<std::uint32_t>(LinkSetup::number(remote[1]));
}

}  // namespace ompitool
