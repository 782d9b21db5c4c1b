import { afterAll } from "vitest";
import { createAuthority, daskTlsEnvironment } from "../support/certificates.ts";
import { describeIsolated } from "../support/isolated.ts";
import { testInterop } from "./interop.ts";

describeIsolated(import.meta.url, "ws:// with Python", () => {
  testInterop({ protocol: "ws" });
});

describeIsolated(import.meta.url, "wss:// with Python", () => {
  const authority = createAuthority();
  afterAll(authority.remove);
  testInterop({ protocol: "wss", env: daskTlsEnvironment(authority.issue("dask")) });
});
