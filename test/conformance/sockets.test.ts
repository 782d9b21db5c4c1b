import { conformance } from "@commyard/conformance";
import { afterAll, describe, test } from "vitest";
import { createAuthority } from "../support/certificates.ts";
import { packageFolder, timeoutMs, variantCases } from "./support.ts";

const authority = createAuthority();
const secure = { config: { tls: authority.issue("localhost") } };
afterAll(authority.remove);

const malformedLocations = ["/tmp/folder/", `/tmp/${"long".repeat(30)}`, "/tmp/a\0b"];
const listening = `real-location address-in-use location-freed accepted-stay-open
  malformed-address refused late-listener no-leaks`;

describe.for([
  ["tcp", "tcp", {}],
  ["unix", "tcp", { malformedLocations, only: variantCases(listening) }],
  ["tls", "tcp", secure],
  ["ws", "ws", {}],
  ["wss", "ws", { ...secure, only: variantCases("silent-client refused") }],
] as const)("%s://", ([protocol, folder, options]) => {
  conformance({ test, timeoutMs, protocol, package: packageFolder(folder), ...options });
});
