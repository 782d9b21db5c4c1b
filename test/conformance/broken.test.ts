import { fileURLToPath } from "node:url";
import { conformance } from "@commyard/conformance";
import { describe, expect, test } from "vitest";
import { faults } from "./broken/faults.js";
import { timeoutMs } from "./support.ts";

const folder = fileURLToPath(new URL("broken", import.meta.url));
const HANGS = /still waiting for/;

/** Each fault, the case that must catch it, the member it must blame, and what it must have seen. */
const EXPECTED: [fault: string, id: string, member: string, seen: RegExp][] = [
  ["delays-large-messages", "no-overtaking", "Link.send", /follows message 1, and 0 have/],
  ["drops-empty-frames", "empty-frames", "Link.send", /ERR_PROTOCOL/],
  ["has-24-bit-lengths", "large-message", "Link.send", /but 1048577 arrived/],
  ["ignores-byte-offsets", "views", "Link.send", /deep-equal/],
  ["cuts-at-1024-frames", "many-frames", "Link.send", /ERR_PROTOCOL/],
  ["returns-a-boolean", "both-ways", "Link.send", /a promise or nothing.*type boolean/s],
  ["reads-frames-late", "reuse-after-write", "Link.send", /out of order or damaged/],
  ["masks-in-place", "sender-keeps-buffers", "Link.send", /differs from what was sent/],
  ["reuses-allocated-frames", "reader-keeps-messages", "LinkReceiver.message", /differs from/],
  ["allocates-whole-pages", "allocate", "LinkMemory.allocate", /Asked for 1 bytes, it gave 4096/],
  ["allocates-one-buffer-twice", "allocate", "LinkMemory.allocate", /differs from/],
  ["throws-when-used-up", "allocate-without-limit", "LinkMemory.allocate", /arena is full/],
  ["shares-one-free-list", "allocate-is-private", "LinkMemory.allocate", /written for another/],
  ["moves-by-copying", "transfer-queued", "LinkMemory.move", /still be used while/],
  [
    "moves-without-the-bytes",
    "transfer-onward",
    "LinkMemory.move and LinkReceiver.lend",
    /differs/,
  ],
  ["recycles-without-detaching", "memory-outlives-link", "LinkMemory.recycle", /after its release/],
  ["transfers-unasked", "allocated-stays-the-callers", "Link.send", /but 0 arrived/],
  ["transfers-from-the-buffers-start", "transfer-views", "Link.send", /differs from/],
  ["reuses-lent-buffers", "transfer", "Link.send", /differs from/],
  ["unmaps-on-abort", "memory-outlives-link", "LinkMemory.recycle", /but 0 arrived/],
  ["takes-one-message-before-its-upgrade", "secret", "Link.upgrade", /too soon/],
  ["ignores-pause", "slow-reader", "Link.pause and Link.send", /nobody had read any/],
  ["buffers-without-bound", "slow-dialler", "Link.pause and Link.send", /nobody had read any/],
  ["resumes-only-once", "frequent-pauses", "Link.pause and Link.resume", HANGS],
  ["close-discards", "link-close", "Link.close", /The peer got (end|fail.*) for message/],
  ["hides-a-lost-peer", "abort-is-seen", "Link.abort", HANGS],
  ["abort-throws-after-close", "closed-is-final", "Link.abort", /never throws.*already closed/s],
  ["abort-leaves-send-pending", "abort-settles-send", "Link.abort", HANGS],
  ["forgets-its-addresses", "describe", "Link.describe", /peerAddress/],
  ["never-admits", "large-message", "LinkReceiver.admit", /no call to admit/],
  ["admits-only-the-count", "oversized-message", "LinkReceiver.admit", /before the refusal/],
  ["reports-port-zero", "real-location", "LinkListener.location", /one address/],
  ["closes-accepted-links", "accepted-stay-open", "LinkListener.close", HANGS],
  ["keeps-the-port", "location-freed", "LinkListener.close", /ERR_ADDRESS_IN_USE/],
  ["moves-to-a-free-port", "address-in-use", "Backend.listen", /Expected ERR_ADDRESS_IN_USE/],
  ["accepts-twice", "accept-each-once", "Backend.listen", /One link came twice/],
  ["makes-refusal-final", "refused", "Backend.dial", /but got ERR_PROTOCOL/],
  ["holds-the-event-loop", "process-exits", "Link", HANGS],
  ["keeps-every-receiver", "no-leaks", "Link.close and Link.abort", HANGS],
  ["swallows-sighup", "hang-up-default", "BackendModule.initialize", HANGS],
  ["removes-signal-handlers", "hang-up-handler", "BackendModule.initialize", /with SIGHUP/],
];

/** The failure of one case under one fault, or "passed". */
function outcome(fault: string, id: string, limitMs: number): Promise<string> {
  return new Promise((resolve) => {
    conformance({
      protocol: "broken",
      package: folder,
      config: { plugins: { broken: { fault } } },
      only: [id],
      timeoutMs: limitMs,
      test: (_name, _options, run) =>
        resolve(
          run().then(
            () => "passed",
            (error) => error.message,
          ),
        ),
    });
  });
}

test("every fault is listed", () => {
  expect(["none", "none-with-memory", ...EXPECTED.map(([fault]) => fault)]).toEqual(
    Object.keys(faults),
  );
});

test(
  "without a fault, the same backend passes the same cases",
  { timeout: 2 * timeoutMs },
  async () => {
    const soundOf = (fault) => (faults[fault].hasMemory ? "none-with-memory" : "none");
    const runs = new Map(
      EXPECTED.map(([fault, id]) => [`${soundOf(fault)} ${id}`, [soundOf(fault), id]]),
    );
    const outcomes = await Promise.all(
      [...runs.values()].map(([sound, id]) => outcome(sound, id, timeoutMs)),
    );
    expect(outcomes).toEqual([...runs].map(() => "passed"));
  },
);

describe.for([
  ["a wrong result", EXPECTED.filter(([, , , seen]) => seen !== HANGS), timeoutMs, false],
  ["a hang", EXPECTED.filter(([, , , seen]) => seen === HANGS), 3000, true],
] as const)("the kit catches %s", ([, rows, limitMs, concurrent]) => {
  test.for(rows)("%s, in %s", { concurrent }, async ([fault, id, member, seen]) => {
    const failure = await outcome(fault, id, limitMs);
    expect(failure).toContain(`broken breaks a promise of ${member}: `);
    expect(failure).toMatch(seen);
  });
});
