// The conformance kit, the kill harness, `launch` and a link that goes down, all over verbs.
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { setUpNewKernel } from "../../scripts/setup/platforms.mjs";
import { everyUcx, guestTools, type Ucx } from "../support/deps.ts";
import { isPlatformsRun } from "../support/full-run.ts";
import { bootGuest, GUEST_ADDRESS } from "./guest.mjs";

const LIMIT_MS = 3 * 60 * 60_000;
const COMMYARD = "packages/cli/bin/commyard.js";

const boot = (options = {}) =>
  bootGuest(guestTools(), { limitMs: LIMIT_MS, steadyClock: true, ...options });

/** The options that run a program on that UCX, and show its progress. */
function on({ library }: Ucx, variables = {}) {
  const libraries = dirname(library);
  // Debian's libibverbs finds its drivers only so.
  const LD_LIBRARY_PATH = `${libraries}:${join(libraries, "libibverbs")}`;
  return {
    env: { COMMYARD_UCX__LIBRARY: library, LD_LIBRARY_PATH, ...variables },
    onLine: console.log,
  };
}

const variants = everyUcx().flatMap((ucx, ucxIndex) =>
  [
    { scheme: "ucx", backend: "ucxx" },
    { scheme: "ucx-old", backend: "ucx-legacy" },
  ].flatMap((names, schemeIndex) =>
    [true, false].map((rdmacm, cmIndex) => ({
      ...names,
      ucx,
      rdmacm,
      title: `${names.scheme}:// on UCX ${ucx.version} ${rdmacm ? "with" : "without"} rdmacm`,
      /** Two variants that have nothing in common. */
      isCorner: ucxIndex === schemeIndex && schemeIndex === cmIndex,
    })),
  ),
);

// A guest has one core and runs one program at a time, so each UCX gets a guest of its own.
for (const [ucxIndex, ucx] of everyUcx().entries()) {
  const options = { timeout: LIMIT_MS, concurrent: true };
  describe.runIf(isPlatformsRun)(`over RDMA on UCX ${ucx.version}`, options, () => {
    const inTurn = { concurrent: false };
    let guest: Awaited<ReturnType<typeof boot>>;
    beforeAll(async () => void (guest = await boot()), LIMIT_MS);
    afterAll(() => guest[Symbol.asyncDispose]());

    const flag = ucxIndex === 0 ? "--enable-rdmacm" : "--disable-rdmacm";
    test(`launch --enable-infiniband ${flag} joins workers by verbs`, inTurn, async () => {
      const launch = [COMMYARD, "launch", "--workers", "2", "--interface", "roce0"];
      const program = "test/platforms/ring-member.mjs";
      const output = await guest.node([...launch, "--enable-infiniband", flag, program], on(ucx));
      expect(output.match(/rank \d got 1048576 bytes on .*rc_verbs/g)).toHaveLength(2);
    });

    test("memory that was given back and reused gets the new message", inTurn, async () => {
      const program = ["test/platforms/after-idle.mjs", `ucx://${GUEST_ADDRESS}:0`];
      expect(await guest.node(program, on(ucx))).toContain("8 of 8 intact");
    });

    for (const [index, variant] of variants.entries()) {
      const { scheme, backend, rdmacm, title } = variant;
      if (variant.ucx.library !== ucx.library) continue;

      test(`${title}: the kit passes`, inTurn, async () => {
        const kit = [COMMYARD, "conformance", `packages/${backend}`, "--scheme", scheme];
        const settings = ["--set", "require=infiniband", "--set", `ucx.rdmacm=${rdmacm}`];
        const flags = ["--location", `${GUEST_ADDRESS}:0`, "--timeout", "120s"];
        const output = await guest.node([...kit, ...settings, ...flags], on(ucx));
        expect(output).toMatch(/^[1-9]\d* passed, 0 failed, 0 skipped$/m);
      });

      test(`${title}: a killed peer fails its own comm only`, inTurn, async () => {
        const trial = { scenario: "kill", backend, seed: 1 + index, scale: 0.006 };
        const rdma = { library: ucx.library, rdma: { host: GUEST_ADDRESS, rdmacm } };
        const program =
          `import("./test/faults/harness/launch.mjs")` +
          `.then(({ runTrial }) => runTrial(${JSON.stringify(trial)}, ${JSON.stringify(rdma)}))` +
          `.then((figures) => console.log(JSON.stringify(figures)))`;
        expect(await guest.node(["--eval", program], on(ucx))).toContain('{"kills":12,');
      });
    }
  });
}

describe.runIf(isPlatformsRun)("between two namespaces", { timeout: LIMIT_MS }, () => {
  for (const { backend, ucx, rdmacm, title } of variants.filter((it) => it.isCorner)) {
    test(`${title}: a link that goes down ends its comms, and serves again`, async () => {
      await using guest = await boot({ kernelFolder: setUpNewKernel() });
      const FAULTS_SETTINGS = JSON.stringify({ library: ucx.library, rdma: { rdmacm } });
      const program = ["test/platforms/link-down.mjs", backend];
      const output = await guest.node(program, on(ucx, { FAULTS_SETTINGS }));
      expect(output).toMatch(new RegExp(`"transports":.*"rc_verbs".*"rdmacm":${rdmacm}`));
    });
  }
});
