import { conformance } from "@commyard/conformance";
import { describe, test } from "vitest";
import { timeoutMs } from "../conformance/support.ts";

/** The cases that set up, hand over or end a link. The rest would only check shm:// again. */
const only =
  `both-ways early-message transfer transfer-queued slow-reader frequent-pauses cancel-connect
  link-close closed-is-final abort-is-seen describe accepted-stay-open accept-each-once secret
  oversized-message bad-handshake stranger silent-client peer-killed process-exits no-leaks`.split(
    /\s+/,
  );

describe("auto://, ending on shm", () => conformance({ test, timeoutMs, protocol: "auto", only }));
