// ucx:// over verbs, in a guest with software RoCE. `npm run test:platforms` runs much more there.
import { expect, test } from "vitest";
import { guestTools } from "../support/deps.ts";
import { GUEST_ADDRESS, runNodeInGuest } from "./guest.mjs";

test("no small round trip over RDMA waits for a heartbeat", { timeout: 300_000 }, async () => {
  const lines: string[] = [];
  const program = ["test/platforms/round-trips.mjs", `ucx://${GUEST_ADDRESS}:0`, "300"];
  await runNodeInGuest(guestTools(), program, {
    limitMs: 280_000,
    onLine: (line) => lines.push(line),
  });
  expect(lines.join("\n")).toMatch(/^300 of 300 round trips on rc_verbs/m);
});
