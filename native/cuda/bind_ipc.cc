#include <cstring>

#include "binding.h"
#include "ipc.h"

namespace commyard::cuda {
namespace {

Ticket toTicket(Napi::Value value) {
  auto bytes = value.As<Napi::Uint8Array>();
  Ticket ticket;
  if (bytes.ByteLength() != sizeof ticket) throw Failure("That is no ticket.", "ERR_BAD_ARGUMENT");
  std::memcpy(&ticket, bytes.Data(), sizeof ticket);
  return ticket;
}

}  // namespace

void exportIpcFunctions(Napi::Object exports) {
  define(exports, "ticketOf", [](Call call) {
    const Ticket ticket = ticketOf(*toBlock(call[0]));
    return Napi::Buffer<Ticket>::Copy(call.Env(), &ticket, 1);
  });
  define(exports, "copyFromTicket", [](Call call) {
    return Napi::Boolean::New(call.Env(), copyFromTicket(*toBlock(call[0]), toTicket(call[1])));
  });
  define(exports, "mapTicket", [](Call call) {
    return Background::run(call.Env(), [ticket = toTicket(call[0])] {
      mapTicket(ticket);
      return Background::Result();
    });
  });
  define(exports, "unmapIdleTickets", [](Call call) {
    return Background::run(call.Env(), [] {
      return [left = unmapIdleTickets()](Napi::Env env) { return Napi::Boolean::New(env, left); };
    });
  });
}

}  // namespace commyard::cuda
