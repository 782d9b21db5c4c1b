// The user's libucp, opened at run time so that one addon serves every version and prefix.
#pragma once

#include <ucp/api/ucp.h>

#include <optional>
#include <stdexcept>
#include <string>

namespace commyard {

#define COMMYARD_UCP_FUNCTIONS(X)                                                              \
  X(ucp_cleanup) X(ucp_config_modify) X(ucp_config_read) X(ucp_config_release)                 \
  X(ucp_context_print_info) X(ucp_context_query) X(ucp_ep_close_nbx) X(ucp_ep_create)          \
  X(ucp_ep_flush_nbx) X(ucp_ep_print_info) X(ucp_ep_query) X(ucp_init_version)                 \
  X(ucp_listener_create) X(ucp_listener_destroy) X(ucp_listener_query) X(ucp_request_cancel)   \
  X(ucp_request_free) X(ucp_stream_recv_nbx) X(ucp_stream_send_nbx) X(ucp_tag_msg_recv_nbx)    \
  X(ucp_tag_probe_nb) X(ucp_tag_recv_nbx) X(ucp_tag_send_nbx) X(ucp_worker_arm)                \
  X(ucp_worker_create) X(ucp_worker_destroy) X(ucp_worker_get_address) X(ucp_worker_get_efd)   \
  X(ucp_worker_progress) X(ucp_worker_release_address) X(ucs_status_string)                    \
  X(ucp_tag_send_sync_nbx) X(ucp_config_print)

struct Library {
#define COMMYARD_DECLARE(name) decltype(&::name) name = nullptr;
  COMMYARD_UCP_FUNCTIONS(COMMYARD_DECLARE)
#undef COMMYARD_DECLARE
  std::string path;
  unsigned major = 0, minor = 0, release = 0;

  bool atLeast(unsigned wantedMinor) const { return major > 1 || minor >= wantedMinor; }
};

// Valid once loadLibrary has returned. It never changes after that.
extern Library ucx;

// `code` becomes the JavaScript error's code.
struct LoadError : std::runtime_error {
  LoadError(const char* code, const std::string& message)
      : std::runtime_error(message), code(code) {}
  const char* code;
};

struct UcxError : std::runtime_error {
  UcxError(const std::string& operation, ucs_status_t status)
      : std::runtime_error(operation + ": " + ucx.ucs_status_string(status)), status(status) {}
  ucs_status_t status;
};

inline void check(const char* operation, ucs_status_t status) {
  if (status != UCS_OK) throw UcxError(operation, status);
}

// Opens `file`, unless some thread has opened a libucp before: a process can have only one.
void loadLibrary(const std::string& file, std::optional<bool> socketGuard);

}  // namespace commyard
