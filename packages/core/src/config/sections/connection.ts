import { usableMemoryBytes } from "../../memory/process-limits.ts";
import { key, optionalKey } from "../schema.ts";
import {
  choice,
  duration,
  flag,
  integer,
  list,
  size,
  text,
  type SettingType,
} from "../setting-types.ts";

const CODECS = ["auto", "zlib", "lz4", "snappy", "zstd"] as const;
type Compression = false | (typeof CODECS)[number];

const compression: SettingType<Compression, Compression> = {
  expects: `false or one of ${CODECS.join(", ")}`,
  jsonSchema: { enum: [false, ...CODECS] },
  parse: (raw, origin) =>
    flag.parse(raw, origin) === false ? false : choice(CODECS).parse(raw, origin),
  format: (value) => value,
};

const messageSize = key(size(), {
  default: "16GiB",
  description:
    "The largest message. By default it is also at most three quarters of the memory that the process may use.",
});

function shareOfMemory(): number {
  return Math.max(1, Math.floor((0.75 * usableMemoryBytes()) / 2 ** 20)) * 2 ** 20;
}

export const connectionKeys = {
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
    bufferPool: key(size(0), { default: "1GiB", description: "Released memory kept for reuse." }),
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
};
