// Runs in a network and mount namespace of its own. It starts listeners in further ones, each joined
// to this one by a veth pair, and prints what a connection to each ends on.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createRegistry } from "@commyard/core";
import ucxx from "@commyard/ucxx/package.json" with { type: "json" };

const config = {
  secret: "correct horse battery staple",
  auto: { probeTimeout: "60s" },
  timeouts: { handshake: "180s" },
};
const shell = (line) => execFileSync("sh", ["-ec", line]);
/** UCX finds its devices there. */
const SHOW_DEVICES = "mount -t sysfs sysfs /sys";

/** With `anyUcx`, ucx takes part as it does on a host that has RDMA. */
function openRegistry(anyUcx) {
  const registry = createRegistry({ config });
  const manifest = { ...ucxx.commyard, protocols: { ucx: { priority: 30, auto: { rank: 100 } } } };
  if (anyUcx) registry.register(manifest, () => import("@commyard/ucxx"));
  return registry;
}

/** The kernel may take a second to say that a link runs, and UCX ignores a device until it does. */
async function bringUp(device, address) {
  shell(`ip address add ${address}/30 dev ${device} && ip link set ${device} up`);
  const state = `/sys/class/net/${device}/operstate`;
  for (let tries = 0; tries < 600 && !readFileSync(state, "utf8").includes("up"); tries++) {
    await sleep(50);
  }
}

async function listenAsFarSide(host, anyUcx) {
  process.send("waiting for the cable");
  await once(process, "message");
  await bringUp("cable", host);
  const listener = await openRegistry(anyUcx).listen(`auto://${host}:0`, async (comm) => {
    for await (const message of comm) await comm.write(message);
  });
  process.send(listener.contactAddress);
  await once(process, "disconnect");
  process.exit();
}

async function meet(index, { isolate, anyUcx = false }) {
  const [near, far] = [1, 2].map((end) => `192.0.2.${4 * index + end}`);
  const folder = mkdtempSync(join(tmpdir(), "far-"));
  const script = [SHOW_DEVICES, "ip link set lo up", ...isolate, 'exec "$@"'].join(" && ");
  const program = [process.execPath, import.meta.filename, far, String(anyUcx)];
  const child = spawn("unshare", ["--net", "--mount", "sh", "-c", script, "sh", ...program], {
    env: { ...process.env, TMPDIR: folder, UCX_NET_DEVICES: "cable" },
    stdio: ["ignore", 2, 2, "ipc"],
  });
  await once(child, "message");
  shell(`ip link add name cable${index} type veth peer name cable netns ${child.pid}`);
  child.send("plugged in");
  const [[address]] = await Promise.all([once(child, "message"), bringUp(`cable${index}`, near)]);

  process.env.UCX_NET_DEVICES = `cable${index}`;
  const comm = await openRegistry(anyUcx).connect(address);
  const data = Buffer.alloc(3_000_000, "abcdefg");
  const [echoed] = await Promise.all([comm.read(), comm.write(data)]);
  const { backend, details } = comm.info;
  await comm.close();
  child.kill("SIGKILL");
  await once(child, "exit");
  return { backend, details, intact: data.equals(echoed), leftBehind: readdirSync(folder) };
}

const [farHost, anyUcx] = process.argv.slice(2);
if (farHost !== undefined) await listenAsFarSide(farHost, anyUcx === "true");

shell(`${SHOW_DEVICES} && ip link set lo up`);
writeFileSync(join(tmpdir(), "boot_id"), "another kernel\n");
const otherKernel = [`mount --bind "$TMPDIR/../boot_id" /proc/sys/kernel/random/boot_id`];
const hosts = {
  sharedFiles: { isolate: [] },
  ownFiles: { isolate: ['mount -t tmpfs tmpfs "$TMPDIR"'] },
  otherHost: { isolate: otherKernel },
  otherHostWithFabric: { isolate: otherKernel, anyUcx: true },
};
const outcomes = {};
for (const [index, [name, host]] of Object.entries(hosts).entries())
  outcomes[name] = await meet(index, host);
console.log(JSON.stringify(outcomes));
