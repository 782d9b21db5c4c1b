#include "ucx/gate.h"

#include <dirent.h>
#include <dlfcn.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <ucs/type/status.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>

namespace commyard {
namespace {

// What precedes each message of the connection manager, in every UCX 1.x.
struct Header {
  uint64_t length;
  uint8_t status;
};

// A request holds at least an endpoint's id and a version byte.
constexpr uint64_t kShortestRequest = 9, kLongestRequest = 2048;
// A request is written at once, so only one longer than a TCP segment arrives in parts.
constexpr size_t kShortestSegment = 536;

int OptionOf(int socket, int level, int name) {
  int value = 0;
  socklen_t length = sizeof(value);
  return getsockopt(socket, level, name, &value, &length) == 0 ? value : 0;
}

// The kernel ends its wait for a first byte by repeating its answer to the SYN. With a full queue
// it does not wait at all, and then silence says nothing.
bool WasWaitedFor(int socket) {
  tcp_info info{};
  socklen_t length = sizeof(info);
  return getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &length) == 0 &&
         info.tcpi_total_retrans > 0;
}

bool OpensLikeUcx(int socket) {
  char bytes[sizeof(Header) + kLongestRequest + 1];
  const ssize_t peeked = recv(socket, bytes, sizeof(bytes), MSG_PEEK | MSG_DONTWAIT);
  if (peeked < 0) return errno == EAGAIN && !WasWaitedFor(socket);
  const auto count = static_cast<size_t>(peeked);
  if (count < sizeof(Header)) return false;
  Header header;
  std::memcpy(&header, bytes, sizeof(header));
  if (header.status != UCS_OK) return false;
  if (header.length < kShortestRequest || header.length > kLongestRequest) return false;
  const size_t whole = sizeof(header) + header.length;
  return count == whole || (count < whole && count >= kShortestSegment);
}

}  // namespace

void InstallGate() {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&InstallGate), &self) == 0) return;
  dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
}

// UCX does not tell its socket. There is none if only RDMA's connection manager listens.
void GuardListener(const SocketAddress& address, int patience_seconds) {
  const std::unique_ptr<DIR, int (*)(DIR*)> descriptors(opendir("/proc/self/fd"), closedir);
  if (descriptors == nullptr) return;
  const std::string location = address.Location();
  while (const dirent* entry = readdir(descriptors.get())) {
    const int socket = std::atoi(entry->d_name);
    if (OptionOf(socket, SOL_SOCKET, SO_ACCEPTCONN) == 0) continue;
    SocketAddress bound;
    socklen_t length = sizeof(bound.storage);
    if (getsockname(socket, reinterpret_cast<sockaddr*>(&bound.storage), &length) != 0) continue;
    if (bound.Location() != location) continue;
    setsockopt(socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, &patience_seconds, sizeof(patience_seconds));
  }
}

// Takes the place of libucs's function of this name, and runs on UCX's thread. A guarded listener
// is known by its deferred accept, which also ensures that the first bytes are there to look at.
extern "C" [[gnu::visibility("default")]] ucs_status_t ucs_socket_accept(int listener,
                                                                         sockaddr* address,
                                                                         socklen_t* length,
                                                                         int* accepted) {
  const socklen_t capacity = length == nullptr ? 0 : *length;
  for (;;) {
    *accepted = accept4(listener, address, length, SOCK_CLOEXEC);
    if (*accepted < 0) {
      const bool passing = errno == EAGAIN || errno == EINTR || errno == ECONNABORTED;
      return passing ? UCS_ERR_NO_PROGRESS : UCS_ERR_IO_ERROR;
    }
    const bool guarded = OptionOf(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT) > 0;
    if (!guarded || OpensLikeUcx(*accepted)) return UCS_OK;
    close(*accepted);
    if (length != nullptr) *length = capacity;
  }
}

}  // namespace commyard
