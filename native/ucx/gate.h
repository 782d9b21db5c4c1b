// Keeps other protocols away from UCX's TCP connection manager, which trusts whatever it reads:
// two kilobytes of HTTP make its thread spin for good, a silent client stays for ever, and an
// answer of zeros aborts the dialling process.
#pragma once

#include <atomic>

#include "ucx/support.h"

namespace commyard {

// Call before libucp is opened, so that UCX makes its connections through the gate.
void InstallGate();

// From now on, a connection to the listener at `address` reaches UCX only if it opens as a UCX
// client's does, within `patience_seconds`. Any other is closed.
void GuardListener(const SocketAddress& address, int patience_seconds);

struct Dial {
  std::string location;
  // The answer was not a UCX listener's, and UCX was told that the connection failed.
  std::atomic<bool> met_stranger{false};
};

// Call before UCX dials `address`, and keep the result for as long as the endpoint.
std::shared_ptr<const Dial> GuardDial(const sockaddr* address);

}  // namespace commyard
