#pragma once

#include <cstdint>

namespace commyard {

// Names a native object or request in JavaScript. Never reused, and exact as a double.
using Id = int64_t;

// The same numbers are in packages/ucx-common/src/native/addon.ts.
enum class EventKind {
  kCompleted = 0,  // id: the request; value: its status
  kMessage = 1,    // id: the endpoint; value: the bytes that its standing receive took
  kFailed = 2,     // id: the endpoint; value: the status
  kAccepted = 3,   // id: the listener; value: the new endpoint, or a negative status
};

// UCX's callbacks only queue these. JavaScript sees them once UCX's call has returned, so it is
// free to close anything.
struct Event {
  EventKind kind;
  Id id;
  int64_t value;
};

}  // namespace commyard
