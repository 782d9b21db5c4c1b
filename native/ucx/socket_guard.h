// Stands between libucs and libc's socket calls, for two reasons.
//
// UCX cannot survive EMFILE. In accept, its connection manager spins and its TCP transport closes
// its port for good, so connections that there is no descriptor for are refused here. And it opens
// a socket for a moment to choose the protocol for a new size of message, and remembers a failure,
// so it gets a descriptor from a reserve.
//
// Its TCP connection manager also trusts whatever it reads: two kilobytes of HTTP make its thread
// spin for good, a silent client stays for ever, and an answer of zeros aborts the dialling
// process. So, where its format is known, the first bytes of each connection are screened.
#pragma once

#include <atomic>
#include <functional>

#include "ucx/support.h"

namespace commyard {

void startSocketGuard(bool screens);

// Call after UCX may have used the reserve, before other code can take its place.
void refillReserve();

// What the replacements go on to call: libc, or the guard of another copy of this addon.
struct SocketCalls {
  int (*listen)(int, int) = ::listen;
  int (*accept)(int, sockaddr*, socklen_t*) = [](int listener, sockaddr* peer, socklen_t* size) {
    return accept4(listener, peer, size, SOCK_CLOEXEC);
  };
  int (*connect)(int, const sockaddr*, socklen_t) = ::connect;
  ssize_t (*recv)(int, void*, size_t, int) = ::recv;
};

extern SocketCalls nextCalls;

// The replacements, which may run on UCX's thread.
int guardedSocket(int domain, int type, int protocol);
int guardedListen(int socket, int backlog);
int guardedAccept(int listener, sockaddr* address, socklen_t* length);
int guardedConnect(int socket, const sockaddr* address, socklen_t length);
ssize_t guardedRecv(int socket, void* data, size_t length, int flags);

// Guards the sockets that UCX listens on inside `listen`, which must not throw. A connection
// reaches UCX only if descriptors are free and it opens as a UCX client's within `patienceSeconds`.
class ListenerGuard : Pinned {
 public:
  // `onRefused` runs on UCX's thread, for a client that there were no descriptors for.
  ListenerGuard(int patienceSeconds, std::function<void()> onRefused,
                const std::function<void()>& listen);
  ~ListenerGuard();

  const int patienceSeconds;
  const std::function<void()> onRefused;
};

// What a connection began with.
enum class Opening { kNothingYet, kEnded, kUcx, kForeign, kNoDescriptors };

struct Dial {
  std::string location;
  // UCX is told that the connection failed unless this is kUcx.
  std::atomic<Opening> answer{Opening::kNothingYet};
};

// Call before UCX dials `address`, and keep the result for as long as the endpoint.
std::shared_ptr<const Dial> guardDial(const sockaddr* address);

}  // namespace commyard
