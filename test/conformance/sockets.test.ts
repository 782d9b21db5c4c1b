import { conformance } from "@commyard/conformance";
import { afterAll, describe, test } from "vitest";
import { createAuthority } from "../support/certificates.ts";
import { packageFolder, timeoutMs } from "./support.ts";

const authority = createAuthority();
const secure = { config: { tls: authority.issue("localhost") } };
afterAll(authority.remove);

const malformedLocations = ["/tmp/folder/", `/tmp/${"long".repeat(30)}`, "/tmp/a\0b"];

describe.for([
  ["tcp", "tcp", {}],
  ["unix", "tcp", { malformedLocations }],
  ["tls", "tcp", secure],
  ["ws", "ws", {}],
  ["wss", "ws", secure],
] as const)("%s://", ([protocol, folder, options]) => {
  conformance({ test, timeoutMs, protocol, package: packageFolder(folder), ...options });
});
