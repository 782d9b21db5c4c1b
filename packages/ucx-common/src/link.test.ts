import { expect, test } from "vitest";
import { UcxLink, type UcxLinkOptions } from "./link.ts";

test("a peer that is lost in the handshake is reported as lost, and not as failing require", async () => {
  const failure = new Error("Connection reset by remote peer");
  const link = new UcxLink({
    engine: { context: {}, privateWorkers: {} },
    config: { require: ["infiniband"], ucx: {} },
    endpoint: { failure, transports: () => [], locations: () => ["", ""] },
  } as unknown as UcxLinkOptions);
  await expect(link.upgrade.complete(undefined)).rejects.toBe(failure);
});
