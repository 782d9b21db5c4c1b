import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout } from "node:timers";
import { type Comm, CommError, type ConfigOptions, type WaitOptions } from "@commyard/core";
import { parseAddress, warn } from "@commyard/core/internal";
import { FileInUse, publishSchedulerFile } from "@commyard/dask/internal";
import { type CallContext, serve } from "@commyard/rpc";
import { Network } from "../network.ts";
import { makeSecret, rememberSecret } from "../own-secret.ts";
import { DEFAULT_NAME } from "../rules.ts";
import type { Member, Rendezvous, RendezvousOptions } from "../types.ts";
import { CLOSE_WAIT_MS, ignore } from "../deadline.ts";
import { Group } from "./group.ts";
import { MEET, parseRequest, RENDEZVOUS_TYPE } from "./messages.ts";

const DEPARTURE_BATCH_MS = 25;

/** An `exclusive` rendezvous runs in rank 0 of one run, and only that run's processes join it. */
export async function openRendezvous(
  options: RendezvousOptions,
  exclusive: boolean,
): Promise<Rendezvous> {
  const { schedulerFile, signal, runId = randomUUID() } = options;
  const given = new Network(options);
  const secret = options.ownSecret && given.secret === undefined ? makeSecret() : undefined;
  const network = given.withOwnSecret(secret);
  const groups = new Groups(options);
  const identity = {
    type: RENDEZVOUS_TYPE,
    id: `${RENDEZVOUS_TYPE}-${randomUUID()}`,
    address: "",
    services: {},
    started: Date.now() / 1000,
    workers: {},
    run_id: runId,
    exclusive,
    host: hostname(),
    pid: process.pid,
  };
  const handlers = {
    identity: () => identity,
    members: ({ name }: { name?: unknown }) => groups.membersOf(nameFrom(name)),
    [MEET]: ({ name }: { name?: unknown }, { comm }: CallContext) =>
      groups.serve(nameFrom(name), comm),
    "register-client": refuseDask,
    "register-worker": refuseDask,
  };
  const at = await network.listenAddress(options);
  const server = await serve(at, handlers, {
    registry: network.registry,
    config: listenerConfig(at, network),
    signal,
  });
  identity.address = server.contactAddress;

  const forgetSecret = secret === undefined ? ignore : rememberSecret(identity.address, secret);
  let withdraw = ignore;
  async function close(wait: WaitOptions = {}): Promise<void> {
    withdraw();
    forgetSecret();
    groups.close();
    await server.close({ signal: wait.signal ?? AbortSignal.timeout(CLOSE_WAIT_MS) });
  }
  try {
    if (schedulerFile !== undefined) {
      // The secret stays out of `identity`, which crosses the network.
      const contents = { ...identity, secret };
      withdraw = await publishSchedulerFile(schedulerFile, contents, { ...given.control, signal });
    }
  } catch (error) {
    await close();
    throw error;
  }
  return {
    address: identity.address,
    runId,
    // A getter, so that logging the rendezvous does not show it.
    get secret() {
      return network.secret;
    },
    members: (name = DEFAULT_NAME) => groups.membersOf(name),
    close,
    [Symbol.asyncDispose]: () => close(),
  };
}

/** A process has few UCX workers for shared memory, so they are kept for the members' data. */
function listenerConfig(
  address: string,
  { control: { config }, settings }: Network,
): ConfigOptions {
  const { scheme } = parseAddress(address);
  const overUcx = (scheme === undefined ? settings.config.protocol : [scheme]).some((name) =>
    name.startsWith("ucx"),
  );
  return overUcx ? { ...config, ucx: { ...config.ucx, sharedMemory: false } } : config;
}

/**
 * As `openRendezvous`, but gives nothing if the file names a live peer that is open to this run.
 */
export async function openUnlessServed(
  options: RendezvousOptions,
  exclusive: boolean,
): Promise<Rendezvous | undefined> {
  try {
    return await openRendezvous(options, exclusive);
  } catch (error) {
    const { cause } = error as Error;
    if (cause instanceof FileInUse && cause.owner.exclusive !== true) return undefined;
    throw error;
  }
}

/** The clusters of one rendezvous, by name, and the connections of their members. */
class Groups {
  readonly #options: RendezvousOptions;
  readonly #groups = new Map<string, Group<Comm>>();
  readonly #comms = new Set<Comm>();
  #announcement: NodeJS.Timeout | undefined;

  constructor(options: RendezvousOptions) {
    this.#options = options;
  }

  membersOf(name: string): Member[] {
    return this.#groups.get(name)?.members ?? [];
  }

  async serve(name: string, comm: Comm): Promise<void> {
    this.#comms.add(comm);
    try {
      for await (const message of comm) {
        const request = parseRequest(message);
        if (request === undefined) {
          throw new CommError("ERR_PROTOCOL", `${comm.peerAddress} sent an invalid request.`);
        }
        this.#groupNamed(name).handle(comm, request);
        if (request.op === "leave") this.#announceSoon();
      }
    } catch (error) {
      comm.abort();
      if (!(error instanceof CommError) || error.code !== "ERR_COMM_CLOSED") throw error;
    } finally {
      this.#comms.delete(comm);
      const group = this.#groups.get(name);
      group?.remove(comm, "lost");
      if (group?.idle === true) this.#groups.delete(name);
      this.#announceSoon();
    }
  }

  close(): void {
    this.#announce();
    for (const comm of this.#comms) comm.write({ op: "closed" }).catch(ignore);
  }

  #announceSoon(): void {
    if (this.#announcement !== undefined) return;
    this.#announcement = setTimeout(() => this.#announce(), DEPARTURE_BATCH_MS).unref();
  }

  #announce(): void {
    this.#announcement = undefined;
    for (const group of this.#groups.values()) group.announceDepartures();
  }

  #groupNamed(name: string): Group<Comm> {
    const { size, onProgress } = this.#options;
    // A failed write ends the comm, which its reader then reports.
    const group =
      this.#groups.get(name) ??
      new Group<Comm>({
        size,
        onProgress,
        send: (comm, notice) => void comm.write(notice).catch(ignore),
      });
    this.#groups.set(name, group);
    return group;
  }
}

function nameFrom(value: unknown): string {
  return typeof value === "string" ? value : DEFAULT_NAME;
}

/**
 * Dask expects no reply to these calls, so only closing the comm keeps it from waiting for ever.
 */
function refuseDask(_args: unknown, { comm }: CallContext): void {
  warn({
    code: "COMMYARD_NOT_A_SCHEDULER",
    message: `A Dask client or worker at ${comm.peerAddress} took this rendezvous for a scheduler. It runs no tasks: start "dask scheduler" in its place.`,
  });
  comm.abort();
}
