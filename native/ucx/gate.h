// Keeps other protocols away from UCX's TCP connection manager, which trusts whatever it reads:
// two kilobytes of HTTP make its thread spin for good, and a silent client stays for ever.
#pragma once

#include "ucx/support.h"

namespace commyard {

// Call before libucp is opened, so that UCX accepts its connections through the gate.
void InstallGate();

// From now on, a connection to the listener at `address` reaches UCX only if it opens as a UCX
// client's does, within `patience_seconds`. Any other is closed.
void GuardListener(const SocketAddress& address, int patience_seconds);

}  // namespace commyard
