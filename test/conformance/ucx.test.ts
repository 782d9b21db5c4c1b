import { conformance } from "@commyard/conformance";
import { describe, test } from "vitest";
import { ucx } from "../support/deps.ts";
import { packageFolder, timeoutMs, variantCases } from "./support.ts";

const { version, library } = ucx();

describe.for([
  ["ucxx", "ucxx", "ucxx", {}, undefined],
  ["ucx-legacy", "ucx-old", "ucx-legacy", {}, variantCases("no-leaks")],
  [
    "ucxx without shared memory",
    "ucxx",
    "ucxx",
    { sharedMemory: false },
    variantCases("wake-from-idle"),
  ],
  [
    "ucxx on Dask's plain framing",
    "ucxx",
    "ucxx",
    { fastWire: false },
    variantCases("sizes concurrent-writes"),
  ],
] as const)(`%s, on UCX ${version}`, ([, protocol, folder, settings, only]) => {
  const config = { ucx: { library, ...settings } };
  conformance({ test, timeoutMs, protocol, package: packageFolder(folder), config, only });
});
