#include "ucx/socket_guard.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/eventfd.h>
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
  // Padding to UCX.
  char reason[7];
};

// Any UCX client takes this for a rejection, and commyard's also learns the reason.
constexpr Header kNoDescriptors{0, static_cast<uint8_t>(UCS_ERR_REJECTED), "EMFILE"};

// A request holds at least an endpoint's id and a version byte.
constexpr uint64_t kShortestRequest = 9, kLongestRequest = 2048;
// A request is written at once, so only one longer than a TCP segment arrives in parts.
constexpr size_t kShortestSegment = 536;
// A socket for the connection manager, and one each way for each of its TCP lanes.
constexpr int kDescriptorsPerConnection = 8;
constexpr useconds_t kRetryMicroseconds = 5000;

// The kernel ends its wait for a first byte by repeating its answer to the SYN. With a full queue
// it does not wait at all, and then silence says nothing.
bool wasWaitedFor(int socket) {
  tcp_info info{};
  socklen_t length = sizeof(info);
  return getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &length) == 0 &&
         info.tcpi_total_retrans > 0;
}

Opening peekAt(int socket) {
  char bytes[sizeof(Header) + kLongestRequest + 1];
  const ssize_t peeked = recv(socket, bytes, sizeof(bytes), MSG_PEEK | MSG_DONTWAIT);
  if (peeked <= 0) return peeked < 0 && errno == EAGAIN ? Opening::kNothingYet : Opening::kEnded;
  const auto count = static_cast<size_t>(peeked);
  if (count < sizeof(Header)) return Opening::kForeign;
  if (std::memcmp(bytes, &kNoDescriptors, sizeof(Header)) == 0) return Opening::kNoDescriptors;
  Header header;
  std::memcpy(&header, bytes, sizeof(header));
  if (header.status == static_cast<uint8_t>(UCS_ERR_REJECTED)) return Opening::kEnded;
  const size_t whole = sizeof(header) + header.length;
  const bool fits = header.status == UCS_OK && header.length >= kShortestRequest &&
                    header.length <= kLongestRequest &&
                    (count == whole || (count < whole && count >= kShortestSegment));
  return fits ? Opening::kUcx : Opening::kForeign;
}

bool opensLikeUcx(int socket) {
  const Opening opening = peekAt(socket);
  return opening == Opening::kUcx || (opening == Opening::kNothingYet && !wasWaitedFor(socket));
}

struct Unanswered {
  // UCX may close the descriptor unread, and its number then comes to mean another socket.
  ino_t inode;
  std::weak_ptr<Dial> dial;
};

ino_t inodeOf(int socket) {
  struct stat status {};
  return fstat(socket, &status) == 0 ? status.st_ino : 0;
}

// Shared with UCX's thread, which may outlive the destructors of statics.
struct State {
  std::mutex mutex;
  bool screens = false;
  // Given up for a moment to accept, and so to refuse, a connection when no other is free.
  int spare = -1;
  // Given up for a socket of UCX's own. Not under the mutex, since every poll looks at it.
  std::atomic<int> reserve{-1};
  std::atomic<bool> reserveUsed{false};
  std::unordered_map<int, const ListenerGuard*> listeners;
  std::vector<std::weak_ptr<Dial>> unconnected;
  std::unordered_map<int, Unanswered> unanswered;
}& state = *new State;

thread_local const ListenerGuard* listeningNow = nullptr;

int openPlaceholder() { return eventfd(0, EFD_CLOEXEC); }

bool isOutOfDescriptors() { return errno == EMFILE || errno == ENFILE; }

bool hasFreeDescriptors(int count) {
  if (count == 0) return true;
  const int descriptor = openPlaceholder();
  if (descriptor < 0) return !isOutOfDescriptors();
  const bool enough = hasFreeDescriptors(count - 1);
  close(descriptor);
  return enough;
}

// Closes the connection unless UCX may have it. `guard` is null for the port of a TCP lane.
bool admit(int socket, const ListenerGuard* guard, bool usesSpare) {
  const bool screened = guard != nullptr && state.screens;
  if (!screened || opensLikeUcx(socket)) {
    const int needed = guard == nullptr ? 0 : kDescriptorsPerConnection;
    if (!usesSpare && hasFreeDescriptors(needed)) return true;
    if (guard != nullptr) guard->onRefused();
    if (screened) {
      // Unread bytes would turn the close into a reset, which can overtake the answer.
      recv(socket, nullptr, sizeof(Header) + kLongestRequest, MSG_TRUNC | MSG_DONTWAIT);
      send(socket, &kNoDescriptors, sizeof(Header), MSG_NOSIGNAL | MSG_DONTWAIT);
    }
  }
  close(socket);
  return false;
}

std::string locationOf(const sockaddr* address) {
  SocketAddress copy;
  const bool isV6 = address->sa_family == AF_INET6;
  std::memcpy(&copy.storage, address, isV6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in));
  return copy.location();
}

void noteConnecting(int socket, const std::string& location) {
  const std::lock_guard lock(state.mutex);
  auto& waiting = state.unconnected;
  for (auto entry = waiting.begin(); entry != waiting.end(); ++entry) {
    const auto dial = entry->lock();
    if (dial == nullptr || dial->location != location) continue;
    state.unanswered[socket] = {inodeOf(socket), dial};
    waiting.erase(entry);
    return;
  }
}

// kUcx for any socket but that of a dial which waits for its answer.
Opening answerOn(int socket) {
  const std::lock_guard lock(state.mutex);
  const auto entry = state.unanswered.find(socket);
  if (entry == state.unanswered.end()) return Opening::kUcx;
  const Opening opening = entry->second.inode == inodeOf(socket) ? peekAt(socket) : Opening::kUcx;
  if (opening == Opening::kNothingYet) return opening;
  if (const auto dial = entry->second.dial.lock()) dial->answer = opening;
  state.unanswered.erase(entry);
  return opening;
}

}  // namespace

SocketCalls nextCalls;

void startSocketGuard(bool screens) {
  const std::lock_guard lock(state.mutex);
  state.screens = screens;
  state.spare = openPlaceholder();
  state.reserve = openPlaceholder();
}

void refillReserve() {
  if (!state.reserveUsed || !state.reserveUsed.exchange(false)) return;
  const int descriptor = openPlaceholder();
  if (descriptor < 0) state.reserveUsed = true;
  else state.reserve = descriptor;
}

// UCX does not tell its socket, and has none if only RDMA's connection manager listens.
ListenerGuard::ListenerGuard(int patienceSeconds, std::function<void()> onRefused,
                             const std::function<void()>& listen)
    : patienceSeconds(patienceSeconds), onRefused(std::move(onRefused)) {
  listeningNow = this;
  listen();
  listeningNow = nullptr;
}

ListenerGuard::~ListenerGuard() {
  const std::lock_guard lock(state.mutex);
  for (auto& [socket, guard] : state.listeners) {
    if (guard == this) guard = nullptr;
  }
}

std::shared_ptr<const Dial> guardDial(const sockaddr* address) {
  auto dial = std::make_shared<Dial>();
  dial->location = locationOf(address);
  const std::lock_guard lock(state.mutex);
  auto& waiting = state.unconnected;
  const auto ended = [](const std::weak_ptr<Dial>& entry) { return entry.expired(); };
  waiting.erase(std::remove_if(waiting.begin(), waiting.end(), ended), waiting.end());
  waiting.push_back(dial);
  return dial;
}

int guardedSocket(int domain, int type, int protocol) {
  const int opened = socket(domain, type | SOCK_CLOEXEC, protocol);
  const int reserve = opened < 0 && isOutOfDescriptors() ? state.reserve.exchange(-1) : -1;
  if (reserve < 0) return opened;
  close(reserve);
  state.reserveUsed = true;
  return socket(domain, type | SOCK_CLOEXEC, protocol);
}

int guardedListen(int socket, int backlog) {
  const std::lock_guard lock(state.mutex);
  state.listeners[socket] = listeningNow;
  if (listeningNow != nullptr && state.screens) {
    // With a deferred accept, the first bytes are there to look at.
    setsockopt(socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, &listeningNow->patienceSeconds, sizeof(int));
  }
  return nextCalls.listen(socket, backlog);
}

int guardedAccept(int listener, sockaddr* address, socklen_t* length) {
  const std::lock_guard lock(state.mutex);
  const ListenerGuard* guard = state.listeners[listener];
  if (state.spare < 0) state.spare = openPlaceholder();
  int socket = nextCalls.accept(listener, address, length);
  const bool usesSpare = socket < 0 && isOutOfDescriptors();
  if (usesSpare) {
    close(state.spare);
    socket = nextCalls.accept(listener, address, length);
    // Another thread took the spare, so the connection stays queued and UCX calls again at once.
    if (socket < 0 && isOutOfDescriptors()) usleep(kRetryMicroseconds);
  }
  if (socket >= 0 && admit(socket, guard, usesSpare)) return socket;
  if (usesSpare) state.spare = openPlaceholder();
  // UCX takes any other error for the end of the listener. It polls level-triggered, so it comes
  // back for what is still queued.
  errno = EAGAIN;
  return -1;
}

int guardedConnect(int socket, const sockaddr* address, socklen_t length) {
  if (address->sa_family != AF_UNIX) noteConnecting(socket, locationOf(address));
  return nextCalls.connect(socket, address, length);
}

ssize_t guardedRecv(int socket, void* data, size_t length, int flags) {
  const Opening opening = answerOn(socket);
  if (opening == Opening::kUcx) return nextCalls.recv(socket, data, length, flags);
  if (opening != Opening::kNothingYet) return 0;
  errno = EAGAIN;
  return -1;
}

}  // namespace commyard
