#include "ucx/context.h"

namespace commyard {

Context::Context(const Settings& settings) {
  ucp_config_t* read = nullptr;
  Check("reading the UCX_* variables", ucx.ucp_config_read(nullptr, nullptr, &read));
  const std::unique_ptr<ucp_config_t, void (*)(ucp_config_t*)> config(read, ucx.ucp_config_release);
  for (const auto& [name, value] : settings) {
    const ucs_status_t status = ucx.ucp_config_modify(read, name.c_str(), value.c_str());
    if (status != UCS_OK) throw UcxError("setting UCX_" + name + "=" + value, status);
    if (name == "RCACHE_ENABLE" && value == "n") caches_registrations_ = false;
  }

  ucp_params_t params{};
  params.field_mask = UCP_PARAM_FIELD_FEATURES;
  params.features = UCP_FEATURE_TAG | UCP_FEATURE_STREAM | UCP_FEATURE_WAKEUP;
  // The library's own version: every structure that we pass says which of its fields are set.
  Check("starting UCX", ucx.ucp_init_version(ucx.major, ucx.minor, &params, read, &handle_));
}

bool Context::SupportsCuda() const {
  ucp_context_attr_t attributes{};
  attributes.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES;
  Check("querying the context", ucx.ucp_context_query(handle_, &attributes));
  return (attributes.memory_types & (1u << UCS_MEMORY_TYPE_CUDA)) != 0;
}

std::string Context::Describe() const {
  return Printed([this](FILE* stream) { ucx.ucp_context_print_info(handle_, stream); });
}

}  // namespace commyard
