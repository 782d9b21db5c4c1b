// Small tools that the UCX classes share.
#pragma once

#include <netdb.h>
#include <sys/socket.h>
#include <uv.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace commyard {

// Names and their values.
using Settings = std::vector<std::pair<std::string, std::string>>;

// For objects whose address UCX or libuv holds.
class Pinned {
 public:
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;

 protected:
  Pinned() = default;
  ~Pinned() = default;
};

// libuv needs a handle's memory until its close callback, which comes after the owner is gone.
struct CloseUvHandle {
  template <typename Handle>
  void operator()(Handle* handle) const {
    uv_close(reinterpret_cast<uv_handle_t*>(handle),
             [](uv_handle_t* closed) { delete reinterpret_cast<Handle*>(closed); });
  }
};

template <typename Handle>
using UvHandle = std::unique_ptr<Handle, CloseUvHandle>;

// The handle does not keep the process alive.
template <typename Handle, typename Init, typename... Arguments>
UvHandle<Handle> openUvHandle(void* owner, Init init, uv_loop_t* loop, Arguments... arguments) {
  auto handle = std::make_unique<Handle>();
  if (const int error = init(loop, handle.get(), arguments...)) {
    throw std::runtime_error(uv_strerror(error));
  }
  handle->data = owner;
  uv_unref(reinterpret_cast<uv_handle_t*>(handle.get()));
  return UvHandle<Handle>(handle.release());
}

// What `print` writes to the stream it is given.
template <typename Print>
std::string printed(Print print) {
  char* text = nullptr;
  size_t length = 0;
  FILE* stream = open_memstream(&text, &length);
  if (stream == nullptr) throw std::bad_alloc();
  print(stream);
  std::fclose(stream);
  const std::unique_ptr<char, decltype(&std::free)> owned(text, std::free);
  return std::string(text, length);
}

struct SocketAddress {
  sockaddr_storage storage{};

  // `host` is numeric, so this never asks a name server.
  static SocketAddress parse(const std::string& host, unsigned port) {
    addrinfo hints{};
    hints.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
    hints.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found)) {
      throw std::runtime_error(gai_strerror(error));
    }
    SocketAddress address;
    std::memcpy(&address.storage, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return address;
  }

  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }

  socklen_t length() const {
    return storage.ss_family == AF_INET6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in);
  }

  // "host:port" or "[host]:port"; empty if the address is not known.
  std::string location() const {
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (getnameinfo(get(), length(), host, sizeof(host), port, sizeof(port),
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
      return "";
    }
    const std::string name(host);
    return (storage.ss_family == AF_INET6 ? "[" + name + "]" : name) + ":" + port;
  }
};

}  // namespace commyard
