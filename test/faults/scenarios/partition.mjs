// The peer is in a network namespace of its own, and then every packet to or from it is dropped.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { BACKENDS, openRegistry } from "../harness/backends.mjs";
import { eventually, now, rejectionOf, settles, sleep } from "../harness/clock.mjs";
import { startListeningPeer } from "../harness/peer.mjs";
import { checkSilence } from "../harness/silence.mjs";
import { checkEcho, MIB, payload, writeFlow } from "../harness/traffic.mjs";

const [NEAR, FAR] = ["192.0.2.1", "192.0.2.2"];
const TCP_TIMEOUT_MS = 1500;
const DROP_ALL = `table inet cut {
  chain in { type filter hook input priority 0; policy drop; }
  chain out { type filter hook output priority 0; policy drop; }
}`;

/** UCX finds its devices there. */
const SHOW_DEVICES = "mount -t sysfs sysfs /sys";

function command(prefix, line, input) {
  const [program, ...rest] = [...prefix, ...line.split(" ")];
  return execFileSync(program, rest, { input, encoding: "utf8" });
}

/** Joins this trial's namespace to a new one, and gives the prefix that runs a command there. */
async function makeFarSide() {
  command([], SHOW_DEVICES);
  const holder = spawn("unshare", [
    "--net",
    "--mount",
    "sh",
    "-c",
    `${SHOW_DEVICES} && echo && exec cat`,
  ]);
  await once(holder.stdout, "data");
  const far = [
    "nsenter",
    "--preserve-credentials",
    "--net",
    "--mount",
    "--target",
    String(holder.pid),
  ];
  command([], `ip link add name cable type veth peer name cable netns ${holder.pid}`);
  for (const [prefix, address] of [
    [[], NEAR],
    [far, FAR],
  ]) {
    command(prefix, `ip address add ${String(address)}/24 dev cable`);
    command(prefix, "ip link set cable up");
  }
  // The kernel may take a second to say that a link runs, and UCX ignores a device until it does.
  const runs = (prefix) => command(prefix, "cat /sys/class/net/cable/operstate").includes("up");
  await settles(() => assert.ok([[], far].every(runs), "the cable did not come up"));
  return far;
}

/** Without heartbeats, as toward Dask, only `timeouts.tcp` can end these waits. */
async function openWithoutHeartbeats(registry, peer) {
  const config = { heartbeat: { interval: 0 }, timeouts: { tcp: TCP_TIMEOUT_MS } };
  const listen = (conduct) => peer.call("listen", { host: FAR, conduct, config });
  const [address, deaf] = await Promise.all(["echo", "ignore"].map(listen));
  const open = (at) => registry.connect(at, { config });
  const [small, large, held] = await Promise.all([address, address, deaf].map(open));
  // A host whose window is closed still answers, so its comm stays for longer than the timeout.
  const heldBack = rejectionOf(writeFlow(held, { seed: 1, maxBytes: MIB }));
  await sleep(1.5 * TCP_TIMEOUT_MS);
  assert.ok(!held.closed, "a peer that only does not read was dropped");

  return async function checkTcpTimeout() {
    const started = now();
    const waits = [
      rejectionOf(Promise.all([small.write("anyone there?"), small.read()])),
      rejectionOf(large.write(payload(0, 32 * MIB))),
      heldBack,
    ].map(async (wait) => {
      const { code, message } = await eventually("timeouts.tcp", wait);
      assert.match(`${code} ${message}`, /^ERR_COMM_CLOSED .*timeouts\.tcp/);
      return Math.round(now() - started);
    });
    const [requestMs, bulkMs, closedWindowMs] = await Promise.all(waits);
    assert.ok(Math.min(requestMs, bulkMs) >= TCP_TIMEOUT_MS, "it gave up early");
    return { timeoutMs: TCP_TIMEOUT_MS, requestMs, bulkMs, closedWindowMs };
  };
}

export async function run({ backend }) {
  const far = await makeFarSide();
  process.env.UCX_NET_DEVICES = "cable";
  const peer = await startListeningPeer(backend, "echo", { prefix: far, listen: { host: FAR } });
  const registry = await openRegistry(backend);
  const hasNftables = spawnSync("nft", ["list", "tables"]).status === 0;
  // A host without the address drops the packets just as silently.
  const [cut, mend] = hasNftables
    ? ["nft -f -", "nft delete table inet cut"]
    : ["delete", "add"].map((verb) => `ip address ${verb} ${FAR}/24 dev cable`);

  const { address } = peer;
  const drop = () => command(far, cut, hasNftables ? DROP_ALL : undefined);
  const checkTcpTimeout = BACKENDS[backend].ucx
    ? undefined
    : await openWithoutHeartbeats(registry, peer);
  let tcp = Promise.resolve();
  const figures = await checkSilence({
    backend,
    registry,
    address,
    cut() {
      drop();
      if (checkTcpTimeout) tcp = checkTcpTimeout();
    },
  });
  figures.tcp = await tcp;
  command(far, mend);
  const again = await registry.connect(address);
  await eventually("the mended network", checkEcho(again, { seed: 1, maxBytes: MIB }));
  return { ...figures, cutBy: hasNftables ? "nftables" : "address" };
}
