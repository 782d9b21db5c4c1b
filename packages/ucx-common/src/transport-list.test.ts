import { expect, test } from "vitest";
import { splitTransportList } from "./transport-list.ts";

test.each([
  ["all", ["sysv", "posix"], "^sysv,posix"],
  ["^cma", ["sysv", "posix"], "^cma,sysv,posix"],
  ["^sysv", ["posix"], "^sysv,posix"],
  ["^sm", [], "^sm"],
  ["tcp,posix", ["posix"], "tcp"],
  ["rc,sm,tcp", ["sysv", "posix"], "rc,xpmem,knem,cma,tcp"],
  ["tcp,cuda_copy", [], "tcp,cuda_copy"],
  ["sysv", ["sysv"], "sysv"],
])("UCX_TLS=%s allows the queues %j, and is %s without them", (list, queues, withoutQueues) => {
  expect(splitTransportList(list)).toMatchObject({ queues, withoutQueues });
});
