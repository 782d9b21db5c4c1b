// The peer is in a network namespace of its own, and then every packet to or from it is dropped.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { openRegistry } from "../harness/backends.mjs";
import { eventually, settles } from "../harness/clock.mjs";
import { startListeningPeer } from "../harness/peer.mjs";
import { checkSilence } from "../harness/silence.mjs";
import { checkEcho, MIB } from "../harness/traffic.mjs";

const [NEAR, FAR] = ["192.0.2.1", "192.0.2.2"];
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
  const figures = await checkSilence({ backend, registry, address, cut: drop });
  command(far, mend);
  const again = await registry.connect(address);
  await eventually("the mended network", checkEcho(again, { seed: 1, maxBytes: MIB }));
  return { ...figures, cutBy: hasNftables ? "nftables" : "address" };
}
