import { conformance } from "@commyard/conformance";
import { describe, test } from "vitest";
import { ucx } from "../support/deps.ts";
import { packageFolder, timeoutMs } from "./support.ts";

const { version, library } = ucx();

describe.for([
  ["ucxx", "ucxx", "ucxx", {}],
  ["ucx-legacy", "ucx-old", "ucx-legacy", {}],
  ["ucxx without shared memory", "ucxx", "ucxx", { sharedMemory: false }],
  ["ucxx on Dask's plain framing", "ucxx", "ucxx", { fastWire: false }],
] as const)(`%s, on UCX ${version}`, ([, protocol, folder, settings]) => {
  const config = { ucx: { library, ...settings } };
  conformance({ test, timeoutMs, protocol, package: packageFolder(folder), config });
});
