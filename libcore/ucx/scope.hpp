#pragma once

#include "libcore/params/parameter.hpp"

// Which of UCX's settings act within a node, and which between nodes.
namespace ompitool {

/// Whether a variable can change anything on that path. One that belongs to a transport acts only where that is used.
/// `shares_memory` says that the ranks of a node use UCX's shared memory, and not a network transport.
bool ucx_variable_reaches(const std::string& variable, bool between_nodes, bool shares_memory);

/// Whether it takes one value within a node and another between nodes, as the threshold of rendezvous does in 1.22.
bool has_ucx_scopes(const Parameter& parameter);
/// `current` with this value for one path alone, if the parameter has scopes; otherwise just the value.
std::string scoped_ucx_value(const Parameter& parameter, const std::string& current, const std::string& value,
                             bool between_nodes);
/// The part of a value that holds on one path.
std::string ucx_value_on_path(const Parameter& parameter, const std::string& value, bool between_nodes);

/// A UCX_TLS that is like `current`, but makes two ranks of one node talk as if they were on two.
std::string ucx_transports_without_shared_memory(const std::string& current);

}  // namespace ompitool
