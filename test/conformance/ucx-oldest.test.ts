// A file of its own, since a process can load only one libucp.
import { conformance } from "@commyard/conformance";
import { describe, test } from "vitest";
import { everyUcx } from "../support/deps.ts";
import { packageFolder, timeoutMs } from "./support.ts";

const { version, library } = everyUcx().at(-1)!;

describe(`ucxx, on UCX ${version}`, () => {
  const config = { ucx: { library } };
  conformance({ test, timeoutMs, protocol: "ucxx", package: packageFolder("ucxx"), config });
});
