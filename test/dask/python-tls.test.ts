import { connect } from "@commyard/core";
import { afterAll, expect, test } from "vitest";
import { createAuthority, daskTlsEnvironment } from "../support/certificates.ts";
import { testInterop } from "./interop.ts";

const [authority, otherAuthority] = [createAuthority(), createAuthority("Other CA")];
afterAll(() => [authority, otherAuthority].forEach((each) => each.remove()));
const tls = authority.issue("dask");
const env = { ...daskTlsEnvironment(tls), DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION: "True" };

const { cluster } = testInterop({
  protocol: "tls",
  env,
  expectInfo: (info) => expect(info.details.peerSubject).toBe("CN=dask"),
});

test("a scheduler's refusal of this side's certificate is named", async () => {
  const config = { tls: { ...otherAuthority.issue("stranger"), caFile: tls.caFile } };
  await expect(connect(cluster().address, { config })).rejects.toMatchObject({
    code: "ERR_TLS",
    message: expect.stringContaining("this side's certificate"),
  });
});
