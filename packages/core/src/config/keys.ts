import { usableMemoryBytes } from "../memory/process-limits.ts";
import {
  address,
  compression,
  deviceLimit,
  deviceSize,
  pem,
  portRange,
  protocolName,
  searchPath,
  secret,
  tlsVersion,
} from "./key-types.ts";
import { kebabCase, key, mapKey, optionalKey } from "./schema.ts";
import {
  choice,
  duration,
  flag,
  integer,
  list,
  path,
  size,
  text,
  unchecked,
} from "./setting-types.ts";

const messageSize = key(size(), {
  default: "16GiB",
  description:
    "The largest message. By default it is also at most three quarters of the memory that the process may use.",
});

function shareOfMemory(): number {
  return Math.max(1, Math.floor((0.75 * usableMemoryBytes()) / 2 ** 20)) * 2 ** 20;
}

function identityOf(role: string) {
  return {
    cert: optionalKey(pem, {
      description: `The certificate for the ${role} role.`,
      dask: [`distributed.comm.tls.${role}.cert`],
    }),
    key: optionalKey(pem, {
      description: `The private key for the ${role} role.`,
      dask: [`distributed.comm.tls.${role}.key`],
    }),
  };
}

/** Every built-in key. The types, the defaults, the JSON Schema and the manual's table follow it. */
export const schema = {
  protocol: key(list(protocolName, { allowEmpty: false }), {
    default: "tcp",
    description: "The protocol for addresses without a scheme. A list is tried in order.",
    dask: ["distributed.comm.default-scheme"],
  }),
  backends: mapKey(text("a backend's name", /^\S+$/), {
    entryName: kebabCase,
    description: "Pins a protocol to one backend, as in `ucx: ucx-legacy`.",
  }),
  pluginPath: key(searchPath, {
    default: [],
    description: "Further folders of backends: a package, a folder of packages, or an npm prefix.",
  }),
  interface: key(list(text("an interface's name or a subnet")), {
    default: [],
    description: "Where to listen when the address has no host: names or subnets, best first.",
  }),
  portRange: optionalKey(portRange, {
    description: "The ports to try when the address has none, such as `9000-9100`.",
  }),
  contactAddress: optionalKey(address, {
    description: "What listeners advertise, when that is not what they bind.",
  }),
  schedulerAddress: optionalKey(address, {
    description: "The address of the scheduler or rendezvous to join.",
    dask: ["scheduler-address"],
  }),
  schedulerFile: optionalKey(path, {
    description: "The file in which the scheduler or rendezvous publishes its address.",
  }),
  auto: {
    order: key(list(protocolName), {
      default: [],
      description:
        "The protocols that `auto://` tries first, in this order. The others follow by rank.",
    }),
    exclude: key(list(protocolName), {
      default: [],
      description: "The protocols that `auto://` must not end on.",
    }),
    probeTimeout: key(duration(), {
      default: "5s",
      description: "How long `auto://` gives one candidate to start and connect.",
    }),
  },
  require: key(list(text("a transport's name", /^\S+$/)), {
    default: [],
    description:
      "Transports that every comm must use, and `no-staging`, which forbids host copies of GPU data.",
  }),
  compression: key(compression, {
    default: false,
    description: "How to compress large frames, if the peer agrees.",
    dask: ["distributed.comm.compression"],
  }),
  shard: key(size(), {
    default: "64MiB",
    description: "The largest frame that a buffer is split into for a Dask peer.",
    dask: ["distributed.comm.shard"],
  }),
  socketBacklog: key(integer(1), {
    default: 2048,
    description: "Connections that the kernel queues for a listener.",
    dask: ["distributed.comm.socket-backlog"],
  }),
  timeouts: {
    connect: key(duration(), {
      default: "30s",
      description: "All attempts to connect, together.",
      dask: ["distributed.comm.timeouts.connect"],
    }),
    handshake: key(duration(), {
      default: "30s",
      description: "How long a connected peer may take over its handshake.",
    }),
    close: key(duration(), {
      default: "30s",
      description: "How long `close` may take to flush.",
    }),
    tcp: key(duration(), {
      default: "30s",
      description:
        "How long a peer's host may acknowledge nothing, on tcp, tls, ws and wss. An idle connection gets at least 11 s.",
      dask: ["distributed.comm.timeouts.tcp"],
    }),
  },
  heartbeat: {
    interval: key(duration({ allowZero: true }), {
      default: "15s",
      description: "The time between heartbeats to a commyard peer. 0 turns them off.",
    }),
    timeout: key(duration(), {
      default: "5m",
      description: "How long a peer that agreed to heartbeats may stay silent.",
    }),
  },
  limits: {
    messageSize: {
      ...messageSize,
      defaultHere: () => Math.min(messageSize.default, shareOfMemory()),
    },
    frames: key(integer(1), { default: 2 ** 20, description: "The most frames in one message." }),
    depth: key(integer(1), { default: 256, description: "How deeply a message may be nested." }),
    receiveQueue: key(size(), {
      default: "16MiB",
      description: "Unread messages that one comm holds before it slows the sender.",
    }),
    totalReceiveQueue: optionalKey(size(), {
      description:
        "Unread messages that all comms of a thread hold before they slow their senders.",
    }),
    handshakes: key(integer(1), {
      default: 2048,
      description: "Connections that one listener lets stay in their handshake at a time.",
    }),
    bufferPool: key(size(0), {
      default: "1GiB",
      description: "Memory kept for reuse by large buffers.",
    }),
  },
  ws: {
    shard: key(size(), {
      default: "8MiB",
      description: "The largest WebSocket message that is sent.",
      dask: ["distributed.comm.websockets.shard"],
    }),
    maxPayload: optionalKey(size(), {
      description:
        "The largest WebSocket message that is taken. It does not limit a message's size.",
    }),
    allowedOrigins: key(list(text("an origin, such as https://app.example", /^\S+$/)), {
      default: [],
      description: "The web origins whose pages may connect to a WebSocket listener.",
    }),
  },
  secret: optionalKey(secret, {
    description:
      "What both ends of a connection must prove that they know: text, or `file:` and a path. It does not encrypt.",
  }),
  requireEncryption: key(flag, {
    default: false,
    description: "Refuses protocols that do not encrypt.",
    dask: ["distributed.comm.require-encryption"],
  }),
  tls: {
    caFile: optionalKey(pem, {
      description: "The authority that peers' certificates must come from: a path or PEM text.",
      dask: ["distributed.comm.tls.ca-file"],
    }),
    cert: optionalKey(pem, { description: "This process's certificate: a path or PEM text." }),
    key: optionalKey(pem, { description: "Its private key, unless that is in `tls.cert`." }),
    role: key(choice(["client", "worker", "scheduler"]), {
      default: "client",
      description: "Whose certificate to use when `tls.cert` is not set.",
    }),
    client: identityOf("client"),
    worker: identityOf("worker"),
    scheduler: identityOf("scheduler"),
    minVersion: key(tlsVersion, {
      default: "1.2",
      description: "The oldest TLS version to accept.",
      dask: ["distributed.comm.tls.min-version"],
    }),
    maxVersion: optionalKey(tlsVersion, {
      description: "The newest TLS version to accept.",
      dask: ["distributed.comm.tls.max-version"],
    }),
    ciphers: optionalKey(text("an OpenSSL cipher list"), {
      description: "The ciphers to allow, as an OpenSSL cipher list.",
      dask: ["distributed.comm.tls.ciphers"],
    }),
    verifyHostname: optionalKey(flag, {
      description:
        "Whether a listener's certificate must name the host in the address. Unset, it must if it names any host, unless `tls.ca-file` comes from Dask's settings.",
    }),
  },
  ucx: mapKey(unchecked, {
    entryName: kebabCase,
    nests: true,
    description: "The UCX backends declare these keys. Without one they are kept, unchecked.",
  }),
  cuda: {
    createContext: optionalKey(flag, {
      description:
        "Creates the CUDA context before a backend starts. Unset, it is created when a transport needs it.",
      dask: ["distributed-ucxx.create-cuda-context", "distributed.comm.ucx.create-cuda-context"],
    }),
    poolSize: optionalKey(deviceSize, {
      description: "GPU memory to reserve at the start: a size, or a share such as `50%`.",
      dask: ["distributed-ucxx.rmm.pool-size", "distributed.rmm.pool-size"],
    }),
    maximumPoolSize: optionalKey(deviceLimit, {
      description: "The most GPU memory that the pool may grow to: a size or a share.",
    }),
  },
};
