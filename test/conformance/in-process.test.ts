import { fileURLToPath } from "node:url";
import { conformance } from "@commyard/conformance";
import { describe, test } from "vitest";
import { timeoutMs } from "./support.ts";

describe("inproc://", () => {
  conformance({ test, timeoutMs, protocol: "inproc", crossProcess: false });
});

describe("streamLink over a duplex stream that is no socket", () => {
  const folder = fileURLToPath(new URL("duplex", import.meta.url));
  conformance({ test, timeoutMs, protocol: "duplex", package: folder, crossProcess: false });
});
