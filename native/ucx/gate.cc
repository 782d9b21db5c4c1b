#include "ucx/gate.h"

#include <dirent.h>
#include <dlfcn.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <ucs/type/status.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <mutex>
#include <unordered_map>
#include <vector>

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

enum class Opening { kNothingYet, kEnded, kUcx, kForeign };

Opening PeekAt(int socket) {
  char bytes[sizeof(Header) + kLongestRequest + 1];
  const ssize_t peeked = recv(socket, bytes, sizeof(bytes), MSG_PEEK | MSG_DONTWAIT);
  if (peeked <= 0) return peeked < 0 && errno == EAGAIN ? Opening::kNothingYet : Opening::kEnded;
  const auto count = static_cast<size_t>(peeked);
  if (count < sizeof(Header)) return Opening::kForeign;
  Header header;
  std::memcpy(&header, bytes, sizeof(header));
  if (header.status == static_cast<uint8_t>(UCS_ERR_REJECTED)) return Opening::kEnded;
  const size_t whole = sizeof(header) + header.length;
  const bool fits = header.status == UCS_OK && header.length >= kShortestRequest &&
                    header.length <= kLongestRequest &&
                    (count == whole || (count < whole && count >= kShortestSegment));
  return fits ? Opening::kUcx : Opening::kForeign;
}

bool OpensLikeUcx(int socket) {
  const Opening opening = PeekAt(socket);
  return opening == Opening::kUcx || (opening == Opening::kNothingYet && !WasWaitedFor(socket));
}

struct Unanswered {
  // UCX may close the descriptor unread, and its number then comes to mean another socket.
  ino_t inode;
  std::weak_ptr<Dial> dial;
};

ino_t InodeOf(int socket) {
  struct stat status {};
  return fstat(socket, &status) == 0 ? status.st_ino : 0;
}

// Shared with UCX's thread, which may outlive the destructors of statics.
struct Dials {
  std::mutex mutex;
  std::vector<std::weak_ptr<Dial>> unconnected;
  std::unordered_map<int, Unanswered> unanswered;
}& dials = *new Dials;

std::string LocationOf(const sockaddr* address) {
  SocketAddress copy;
  const bool is_v6 = address->sa_family == AF_INET6;
  std::memcpy(&copy.storage, address, is_v6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in));
  return copy.Location();
}

void NoteConnecting(int socket, const std::string& location) {
  const std::lock_guard lock(dials.mutex);
  auto& waiting = dials.unconnected;
  for (auto entry = waiting.begin(); entry != waiting.end(); ++entry) {
    const auto dial = entry->lock();
    if (dial == nullptr || dial->location != location) continue;
    dials.unanswered[socket] = {InodeOf(socket), dial};
    waiting.erase(entry);
    return;
  }
}

// Whether UCX may read `socket`, and otherwise what it is told.
ucs_status_t AdmitAnswer(int socket) {
  const std::lock_guard lock(dials.mutex);
  const auto entry = dials.unanswered.find(socket);
  if (entry == dials.unanswered.end()) return UCS_OK;
  const Opening opening = entry->second.inode == InodeOf(socket) ? PeekAt(socket) : Opening::kUcx;
  if (opening == Opening::kNothingYet) return UCS_ERR_NO_PROGRESS;
  const auto dial = entry->second.dial.lock();
  if (dial != nullptr && opening == Opening::kForeign) dial->met_stranger = true;
  dials.unanswered.erase(entry);
  return opening == Opening::kUcx ? UCS_OK : UCS_ERR_NOT_CONNECTED;
}

// Found through the library that called, since a wheel may have renamed libucs.
template <typename Function>
Function* OriginalOf(Function*, const char* name, void* caller) {
  Dl_info library{};
  dladdr(caller, &library);
  return reinterpret_cast<Function*>(dlsym(dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD), name));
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

std::shared_ptr<const Dial> GuardDial(const sockaddr* address) {
  auto dial = std::make_shared<Dial>();
  dial->location = LocationOf(address);
  const std::lock_guard lock(dials.mutex);
  auto& waiting = dials.unconnected;
  const auto ended = [](const std::weak_ptr<Dial>& entry) { return entry.expired(); };
  waiting.erase(std::remove_if(waiting.begin(), waiting.end(), ended), waiting.end());
  waiting.push_back(dial);
  return dial;
}

// These three take the place of libucs's functions of the same names, and may run on UCX's thread.

extern "C" [[gnu::visibility("default")]] ucs_status_t ucs_socket_connect(int socket,
                                                                          const sockaddr* address) {
  static const auto original = OriginalOf(ucs_socket_connect, __func__, __builtin_return_address(0));
  NoteConnecting(socket, LocationOf(address));
  return original(socket, address);
}

// Versions differ in what follows `data`: one argument or two, each in a register.
extern "C" [[gnu::visibility("default")]] ucs_status_t ucs_socket_recv_nb(int socket, void* data,
                                                                          uintptr_t third,
                                                                          uintptr_t fourth) {
  static const auto original = OriginalOf(ucs_socket_recv_nb, __func__, __builtin_return_address(0));
  const ucs_status_t status = AdmitAnswer(socket);
  return status == UCS_OK ? original(socket, data, third, fourth) : status;
}

// A guarded listener is known by its deferred accept, which also ensures that the first bytes are
// there to look at.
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
