// A caller and a server in processes of their own, and what can be done to them.
import { spawn } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { anyAddress, BACKENDS } from "../harness/backends.mjs";
import { eventually, sleep } from "../harness/clock.mjs";
import { startCommand } from "../harness/peer.mjs";
import { pythonCommand } from "../harness/python.mjs";
import { History } from "./history.mjs";
import { CALL_OVERHEAD_BYTES, sum } from "./plan.mjs";

const POLL_MS = 3;
const PATIENCE_MS = 60_000;

function commandOf(role, settings) {
  const pathOf = (name) => fileURLToPath(new URL(name, import.meta.url));
  const program = settings[role].python
    ? pythonCommand(pathOf(`${role}.py`))
    : [process.execPath, pathOf(`${role}-main.mjs`)];
  const { prefix = [] } = settings[role];
  return [...prefix, ...program, JSON.stringify(settings)];
}

/** The letters by which Linux tells what a process's threads are doing. */
function statesOf(pid) {
  try {
    return readdirSync(`/proc/${pid}/task`).map((thread) =>
      /\) (\w)[^)]*$/.exec(readFileSync(`/proc/${pid}/task/${thread}/stat`, "utf8")).at(1),
    );
  } catch {
    // A thread has just ended, or the whole process.
    return readdirSync("/proc").includes(String(pid)) ? statesOf(pid) : [];
  }
}

/** A size from /proc/PID/status, such as VmRSS. */
export const bytesOf = (pid, field) =>
  1024 * new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1];

/** The two ends of a variant such as `node-to-python-child`. */
export function endsOf(variant) {
  const [caller, server] = variant.split("-to-").map((name) => ({
    python: name.startsWith("python"),
    child: name.endsWith("child"),
  }));
  return { caller, server };
}

export const hasEnded = (pid) => statesOf(pid).every((state) => "ZX".includes(state));

export class Session {
  /** By id: each call's plan, and what the model knows about it besides. */
  calls = new Map();
  floods = [];
  /** What the caller's `close` was given. */
  drainMs;
  #caller;
  #servers = [];

  constructor(settings) {
    const { backend, history } = settings;
    // A path that a listener picks may vanish with it, and a later server needs the same one.
    const path = BACKENDS[backend].ip ? "" : `${history}.sock`;
    this.settings = { ...settings, address: anyAddress(backend) + path };
    this.history = new History(history);
  }

  async start() {
    [this.#caller] = await Promise.all([
      startCommand(commandOf("caller", this.settings)),
      this.startServer(),
    ]);
    const command = commandOf("server", this.settings);
    await this.tell("open", { address: this.settings.address, command });
  }

  /** A later server takes the address of the first. A child is started by its parent. */
  async startServer() {
    if (this.settings.server.child) return;
    const [program, ...rest] = commandOf("server", this.settings);
    const server = spawn(program, rest, { stdio: ["ignore", "ignore", "inherit"] });
    this.#servers.push(server);
    const serving = () => this.history.all("serving").find(({ pid }) => pid === server.pid);
    await this.until("the server starts", () => serving() ?? server.exitCode !== null);
    if (serving() === undefined) {
      const { error } = this.history.all("server closed").at(-1) ?? {};
      throw new Error(`The server did not start. ${error?.message ?? ""}`);
    }
    this.settings.address = serving().address;
  }

  pidOf(role) {
    this.history.update();
    return role === "caller" ? this.#caller.child.pid : this.history.all("serving").at(-1).pid;
  }

  tell(command, argument) {
    return eventually(`the caller's ${command}`, this.#caller.call(command, argument));
  }

  /** Resolves when the calls have been made. `facts` is what the model knows about all of them. */
  async make(plans, facts) {
    this.history.update();
    const costOf = ({ size, inputs = [] }) => sum([size, ...inputs]) + 8 * CALL_OVERHEAD_BYTES;
    let unsentBytes = sum(this.#unsettled().map(costOf));
    for (const plan of plans) {
      const isAlone = unsentBytes === 0;
      unsentBytes += costOf(plan);
      const mayBeRefused = !isAlone && unsentBytes > this.settings.maxUnsentBytes;
      this.calls.set(plan.id, { ...plan, mayBeRefused, ...facts });
    }
    await this.tell("make", plans);
    return plans.map(({ id }) => this.calls.get(id));
  }

  /** The comm is about to be lost, which every call that is not over may suffer from. */
  expose() {
    this.history.update();
    for (const call of this.calls.values()) call.mayBeLost ||= !this.#isOver(call);
  }

  release({ id }) {
    writeFileSync(`${this.settings.history}.${id}`, "");
  }

  async pause(role) {
    const pid = this.pidOf(role);
    process.kill(pid, "SIGSTOP");
    await this.until(`the ${role} stops`, () => statesOf(pid).every((state) => state === "T"));
    this.history.record("paused", undefined, { role });
  }

  resume(role) {
    this.history.record("resumed", undefined, { role });
    process.kill(this.pidOf(role), "SIGCONT");
  }

  async kill(role) {
    const pid = this.pidOf(role);
    this.expose();
    process.kill(pid, "SIGKILL");
    await this.until(`the ${role} dies`, () => hasEnded(pid));
    this.history.record("killed", undefined, { role, victim: pid });
  }

  async settle(calls = this.#unsettled()) {
    const waiting = () => calls.filter(({ id }) => !this.history.find("settled", id));
    await this.#untilNone("every call settles", waiting);
  }

  /** Waits until no handler runs, and every notification that must run has. */
  async quiesce() {
    const busy = () => [...this.calls.values()].filter((call) => this.#keepsServerBusy(call));
    await this.#untilNone("every handler and notification ends", busy);
  }

  /** Counts its own polls, so that a loaded machine is not taken for a hang. */
  async until(promise, condition, details = () => "") {
    for (let polls = 0; polls < PATIENCE_MS / POLL_MS; polls++) {
      this.history.update();
      if (condition()) return;
      await sleep(POLL_MS);
    }
    throw new Error(`It waited in vain until ${promise}. ${details()}`);
  }

  describe(id) {
    const brief = (_key, value) => (value?.length > 20 && value.join ? value.length : value);
    const firsts = this.history.about(id).filter((it) => it === this.history.find(it.event, id));
    const lines = [this.calls.get(id), ...firsts];
    return lines.map((line) => `\n      ${JSON.stringify(line, brief)}`).join("");
  }

  async end() {
    // A child ends with its parent.
    await this.#caller?.kill();
    for (const server of this.#servers) server.kill("SIGKILL");
    this.history.update();
  }

  #untilNone(promise, list) {
    const details = () => `${list().length} do not, the first:${this.describe(list()[0].id)}`;
    return this.until(promise, () => list().length === 0, details);
  }

  #unsettled() {
    return [...this.calls.values()].filter(({ id }) => !this.history.find("settled", id));
  }

  #isOver(call) {
    return this.history.find("settled", call.id) !== undefined && !this.#keepsServerBusy(call);
  }

  #keepsServerBusy({ id, kind, flaw, mayBeLost }) {
    if (this.history.find("ended", id)) return false;
    const started = this.history.find("started", id);
    if (started !== undefined) return !hasEnded(started.pid);
    const wasAccepted = this.history.find("settled", id)?.error === undefined;
    return kind === "notify" && wasAccepted && !mayBeLost && !flaw?.argument;
  }
}
