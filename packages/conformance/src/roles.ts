// What child processes do. One that ends while its role still waits exits with Node's code 13.
import { existsSync, readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Comm, CommHandler, Listener } from "@commyard/core";
import { echo, KiB, MiB, pattern, readAll, settled, SMALL_QUEUE } from "./helpers.ts";
import type { Subject } from "./subject.ts";

interface Stage {
  readonly start: () => Promise<Subject>;
  readonly report: (report: string | number | object) => void;
  readonly argument: string;
}

export interface Leftovers {
  readonly connections: number;
  readonly descriptors: number;
  readonly comms: number;
}

/** The file whose appearance in its folder wakes the `busy` child. */
export const WAKE_FILE = "wake";
export type RoleName = keyof typeof roles;

export const roles = {
  async echo({ start, report }: Stage): Promise<void> {
    report((await listen(await start(), echo)).contactAddress);
  },

  async echoWithHangUpHandler(stage: Stage): Promise<void> {
    process.on("SIGHUP", () => stage.report("handled"));
    await roles.echo(stage);
  },

  /** Answers each message with itself and the CPU time that the process has used. */
  async timekeeper({ start, report }: Stage): Promise<void> {
    const listener = await listen(await start(), async (comm) => {
      for await (const message of comm) {
        const { user, system } = process.cpuUsage();
        await comm.write({ message, cpuMs: (user + system) / 1000 });
      }
    });
    report(listener.contactAddress);
  },

  async neverRead({ start, report }: Stage): Promise<void> {
    const subject = await start();
    const options = { config: SMALL_QUEUE, onError: () => {} };
    const listener = await subject.registry.listen(subject.freshAddress(), () => {}, options);
    report(listener.contactAddress);
  },

  /** Reports once it has begun a message that the peer has no room for. */
  async flood({ start, report, argument }: Stage): Promise<void> {
    const comm = await (await start()).registry.connect(argument);
    await comm.write({ data: pattern(MiB, 0) });
    const writing = comm.write({ data: pattern(32 * MiB, 1) });
    report("writing");
    await writing;
    await comm.read();
  },

  /** Blocks its event loop at the first message. */
  async busy({ start, report }: Stage): Promise<void> {
    const listener = await listen(await start(), async (comm) => {
      for await (const message of comm) {
        if (message === "block") {
          report("blocked");
          blockUntilWoken();
        }
        await comm.write(message);
      }
    });
    report(listener.contactAddress);
  },

  async sendCloseAndExit({ start, argument }: Stage): Promise<void> {
    const comm = await (await start()).registry.connect(argument);
    await comm.write({ data: pattern(4 * MiB, 0) });
    await comm.write("last");
    await comm.close();
    process.exit(0);
  },

  /** Has nothing to do but wait: for a listener to appear, for messages, and for the peer's close. */
  async onlyWait({ start, report, argument }: Stage): Promise<void> {
    const { registry } = await start();
    report("connecting");
    const comm = await registry.connect(argument);
    await comm.write(await comm.read());
    await readAll(comm);
  },

  /** Leaves one comm closed, one aborted and one open and idle. */
  async finishWork({ start }: Stage): Promise<void> {
    const subject = await start();
    const listener = await listen(subject, async (comm) => comm.write(await comm.read()));
    for (const ending of ["close", "abort", undefined] as const) {
      const comm = await subject.registry.connect(listener.contactAddress);
      await comm.write({ data: pattern(256 * KiB, 0) });
      await comm.read();
      if (ending !== undefined) await comm[ending]();
    }
    await listener.close();
  },

  /** Opens and ends comms and listeners in every way, and reports what is left of them. */
  async churn({ start, report }: Stage): Promise<void> {
    const subject = await start();
    const comms: WeakRef<Comm>[] = [];
    await churnOnce(subject, []);
    const before = openDescriptors();
    for (let round = 0; round < 6; round++) await churnOnce(subject, comms);
    const count = (): Leftovers => ({
      connections: comms.length / 2,
      descriptors: openDescriptors() - before,
      comms: comms.filter((comm) => comm.deref() !== undefined).length,
    });
    // Freeing may take a while, so the parent reads reports until one is good or the case times
    // out.
    for (;;) {
      await sleep(50);
      globalThis.gc?.();
      report(count());
    }
  },
};

function listen(subject: Subject, handler: CommHandler): Promise<Listener> {
  return subject.registry.listen(subject.freshAddress(), handler, { onError: () => {} });
}

async function churnOnce(subject: Subject, comms: WeakRef<Comm>[]): Promise<void> {
  const handlers: Promise<unknown>[] = [];
  const listener = await listen(subject, (comm) => {
    comms.push(new WeakRef(comm));
    handlers.push(settled(echo(comm)));
  });
  for (const ending of ["close", "abort"] as const) {
    const comm = await subject.registry.connect(listener.contactAddress);
    comms.push(new WeakRef(comm));
    await comm.write({ data: pattern(128 * KiB, 0) });
    await comm.read();
    await comm[ending]();
  }
  await Promise.all(handlers);
  await listener.close();
}

function openDescriptors(): number {
  return existsSync("/dev/fd") ? readdirSync("/dev/fd").length : 0;
}

function blockUntilWoken(): void {
  const parent = process.ppid;
  const never = new Int32Array(new SharedArrayBuffer(4));
  while (!existsSync(join(tmpdir(), WAKE_FILE)) && process.ppid === parent) {
    Atomics.wait(never, 0, 0, 20);
  }
}
