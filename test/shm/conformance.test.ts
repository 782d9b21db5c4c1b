import { conformance } from "@commyard/conformance";
import { describe, test } from "vitest";
import { packageFolder, timeoutMs } from "../conformance/support.ts";

describe("shm://", () => {
  const malformedLocations = ["/tmp/folder/", `/tmp/${"long".repeat(30)}`, "/tmp/a\0b"];
  const subject = { protocol: "shm", package: packageFolder("shm"), malformedLocations };
  conformance({ test, timeoutMs, ...subject });
});
