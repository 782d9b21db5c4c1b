// Threads and processes that end at any moment, children, traps and restarts.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Worker } from "node:worker_threads";
import { anyAddress, openRegistry, wiresOf } from "../harness/backends.mjs";
import { eventually, rejectionOf, sleep } from "../harness/clock.mjs";
import { conducts } from "../harness/conducts.mjs";
import { startListeningPeer } from "../harness/peer.mjs";
import { checkHandlesBackTo, handles } from "../harness/resources.mjs";
import { checkEcho, MIB } from "../harness/traffic.mjs";

const GUEST = fileURLToPath(new URL("../harness/guest.mjs", import.meta.url));
const FLOW = { seed: 1, maxBytes: MIB };
const ENDLESS = ["wait", "transfer", "reconnect", "serveItself"];

const inheritedByChild = () =>
  execFileSync("ls", ["/proc/self/fd"], { encoding: "utf8" }).split("\n").length;
const INHERITED_ANYWAY = inheritedByChild();

async function runThread(base, random, index) {
  const ending = ["terminate", "exit", "terminate early", "finish"][index % 4];
  const delayMs = random.spread(0.1, 50);
  const workerData = {
    ...base(),
    program:
      ending === "finish" ? "finish" : ENDLESS[Math.floor(index / 4 + index) % ENDLESS.length],
    exitAfterMs: ending === "exit" ? delayMs : undefined,
  };
  const worker = new Worker(GUEST, { workerData });
  const cue = { terminate: "under way", "terminate early": "loading" }[ending];
  worker.on(
    "message",
    (step) => step === cue && setTimeout(() => void worker.terminate(), delayMs),
  );
  const [code] = await eventually(`${ending} ${JSON.stringify(workerData)}`, once(worker, "exit"));
  assert.equal(code, { exit: 7, finish: 0 }[ending] ?? 1);
}

async function runProcess(orders) {
  const child = spawn(process.execPath, [GUEST, JSON.stringify(orders)]);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const [code, signal] = await eventually(JSON.stringify(orders), once(child, "close"));
  const expected = { code: orders.exitAfterMs === undefined ? 0 : 7, signal: null, output: "" };
  assert.deepEqual({ code, signal, output, orders }, { ...expected, orders });
}

/** V8 turns the fault of an access past WebAssembly's memory into an exception, in a SIGSEGV handler. */
function checkTrapsWork() {
  // (module (memory 1) (func (export "f") (result i32) (i32.load (i32.const 65536))))
  const code =
    "0061736d010000000105016000017f030201000503010001070501016600000a0b010900418080042802000b";
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(code, "hex")));
  assert.throws(exports.f, WebAssembly.RuntimeError);
}

/** One handler's error costs one comm, and the address can be bound again at once. */
async function checkListenerLife(registry, backend) {
  let address = anyAddress(backend);
  for (let round = 0; round < 3; round++) {
    const errors = [];
    const handler = async (comm) => {
      if ((await comm.read()) === "throw") throw new Error("on purpose");
      await conducts.echo(comm);
    };
    const listener = await registry.listen(address, handler, {
      onError: (it) => errors.push(it.code),
    });
    address = listener.listenAddress;
    const [good, bad] = [await registry.connect(address), await registry.connect(address)];
    await Promise.all([good.write("echo"), bad.write("throw")]);
    assert.equal((await rejectionOf(bad.read())).code, "ERR_COMM_CLOSED");
    assert.deepEqual(errors, ["ERR_HANDLER"]);
    assert.ok(inheritedByChild() <= INHERITED_ANYWAY, "a child process inherited descriptors");
    await listener.close();
    await checkEcho(good, FLOW);
    await good.close();
  }
}

export async function run({ backend, random, scaled }) {
  const peer = await startListeningPeer(backend, "echo");
  const base = () => ({ backend, address: peer.address, config: random.pick(wiresOf(backend)) });
  // A thread is the first to load the backend, and is gone before this one does.
  await runThread(base, random, 0);
  const registry = await openRegistry(backend);
  const comm = await registry.connect(peer.address);
  await checkEcho(comm, FLOW);
  checkTrapsWork();
  await eventually("restarting a listener", checkListenerLife(registry, backend));
  await sleep(100);
  const before = handles();

  const threads = 3 * scaled(40, 1);
  for (let index = 1; index <= threads; index += 3) {
    await Promise.all([0, 1, 2].map((offset) => runThread(base, random, index + offset)));
    await eventually("the main thread's comm", checkEcho(comm, FLOW, index));
  }
  const programs = ["finish", "withThread", ...ENDLESS];
  const processes = scaled(60, 4);
  for (let index = 0; index < processes; index++) {
    const program = programs[index % programs.length];
    const exitAfterMs = program === "finish" ? undefined : random.spread(0.1, 50);
    await runProcess({ ...base(), program, exitAfterMs });
  }
  await eventually("the peer", checkEcho(comm, FLOW));
  await checkHandlesBackTo(before);
  return { threads: threads + 1, processes };
}
