// Ways to have Python read an array. `open` gives `{ call, close }`, and perhaps `allocate`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { spawnServer } from "@commyard/rpc";
import { installed, root } from "../harness.mjs";

const python = installed.python ?? "python3";
const script = join(import.meta.dirname, "servers.py");
const env = { ...process.env, PYTHONPATH: join(root, "python"), OPENBLAS_NUM_THREADS: "1" };

const start = (role) => spawn(python, [script, role], { env, stdio: ["pipe", "pipe", "inherit"] });
const portOf = async (child) => Number((await once(child.stdout, "data"))[0]);
const bytesOf = (x) => Buffer.from(x.buffer, x.byteOffset, x.byteLength);

export const spawnPeer = (role) => spawnServer(python, [script, role], { env });

const commyard = (op) => async () => {
  const child = await spawnPeer("peer");
  return {
    call: (x, options) => child.call(op, { x }, options),
    allocate: (bytes) => child.allocate(bytes),
    close: () => child.close(),
  };
};

function pipe() {
  const child = start("pipe");
  let answer;
  // An answer has 8 bytes, which a pipe never splits.
  child.stdout.on("data", (reply) => answer(reply.readFloatLE(4)));
  function call(x) {
    const head = Buffer.allocUnsafe(4);
    head.writeUInt32LE(x.byteLength);
    child.stdin.cork();
    child.stdin.write(head);
    child.stdin.write(bytesOf(x));
    child.stdin.uncork();
    return new Promise((resolve) => (answer = resolve));
  }
  return { call, close: () => child.kill() };
}

async function overHttp() {
  const child = start("http");
  const agent = new http.Agent({ keepAlive: true, maxSockets: 1 });
  const options = { host: "127.0.0.1", port: await portOf(child), method: "POST", agent };
  const call = (x) =>
    new Promise((resolve, reject) => {
      const read = (reply) => reply.on("data", (body) => resolve(body.readFloatLE()));
      http.request(options, read).on("error", reject).end(bytesOf(x));
    });
  return { call, close: () => child.kill() };
}

async function released() {
  const { resolve } = createRequire(join(installed.release, "package.json"));
  const load = (name) => import(pathToFileURL(resolve(`@commyard/${name}`)));
  const [{ rpc }, { createRegistry }] = await Promise.all([load("dask"), load("core")]);
  const child = start("dask");
  const registry = createRegistry({ root: installed.release });
  const peer = rpc(`tcp://127.0.0.1:${await portOf(child)}`, { registry });
  return {
    call: (x) => peer.call("last", { x }),
    close: () => peer.close().then(() => child.kill()),
  };
}

export const SUBJECTS = [
  { name: "commyard, async def", open: commyard("last") },
  { name: "commyard, def", open: commyard("last_in_thread") },
  { name: "stdin and stdout", open: pipe, nodePeer: true },
  { name: "HTTP", open: overHttp, nodePeer: true },
  ...(installed.release ? [{ name: "Released rpc to Dask", open: released }] : []),
];
