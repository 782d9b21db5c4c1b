/** The effective settings. Durations are in milliseconds and sizes in bytes. */
export interface Config {
  readonly socketBacklog: number;
  readonly timeouts: {
    /** All attempts to connect, together. */
    readonly connect: number;
    readonly handshake: number;
    readonly close: number;
    /** How long TCP keepalive lets a peer's host stay silent. */
    readonly tcp: number;
  };
  readonly heartbeat: {
    /** 0 turns heartbeats off. */
    readonly interval: number;
    readonly timeout: number;
  };
  readonly limits: {
    readonly messageSize: number;
    readonly frames: number;
    readonly depth: number;
    readonly receiveQueue: number;
    /** Connections that one listener lets stay in their handshake at a time. */
    readonly handshakes: number;
    /** Released memory kept for reuse. */
    readonly bufferPool: number;
  };
  /** Transports that every comm must use, and `no-staging`, which forbids host copies of GPU data. */
  readonly require: readonly string[];
  readonly ucx: {
    readonly tcp: boolean | null;
    readonly nvlink: boolean | null;
    readonly infiniband: boolean | null;
    readonly rdmacm: boolean | null;
    readonly cudaCopy: boolean | null;
    readonly multiBuffer: boolean;
    readonly environment: Readonly<Record<string, string>>;
    /** The path of libucp, or of the prefix it is installed under. */
    readonly library: string | null;
    /** How long to poll for the next message before sleeping. */
    readonly spin: number;
    readonly fastWire: boolean;
    readonly sharedMemory: boolean;
    readonly maxPrivateWorkers: number;
  };
}

export const defaultConfig: Config = {
  socketBacklog: 2048,
  timeouts: { connect: 30_000, handshake: 30_000, close: 30_000, tcp: 30_000 },
  heartbeat: { interval: 15_000, timeout: 300_000 },
  limits: {
    messageSize: 16 * 2 ** 30,
    frames: 2 ** 20,
    depth: 256,
    receiveQueue: 16 * 2 ** 20,
    handshakes: 2048,
    bufferPool: 2 ** 30,
  },
  require: [],
  ucx: {
    tcp: null,
    nvlink: null,
    infiniband: null,
    rdmacm: null,
    cudaCopy: null,
    multiBuffer: false,
    environment: {},
    library: null,
    spin: 0.1,
    fastWire: true,
    sharedMemory: true,
    maxPrivateWorkers: 64,
  },
};
