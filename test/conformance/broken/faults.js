// Mistakes that a backend's author could make. Each replaces members of a sound backend, link or receiver.
import assert from "node:assert";
import { setImmediate as nextTurn } from "node:timers/promises";
import { CommError } from "@commyard/core/backend";
import { detach } from "./memory.js";

const copyOf = (frames) => frames.map((frame) => Uint8Array.from(frame));
const ignore = () => {};
const leaked = [];
const freed = [];

/** Takes each message at once, and sends it when its turn comes. */
function queueing(link, keep) {
  let tail = Promise.resolve();
  return (frames) => {
    const kept = keep(frames);
    tail = tail
      .then(() => nextTurn())
      .then(() => link.send(kept))
      .catch(ignore);
  };
}

/** Runs `change` on each listener that the backend makes. */
const listenerWith = (change) => (backend) => ({
  async listen(request, accept, drop) {
    const links = [];
    const listener = await backend.listen(
      request,
      (link) => links.push(link) && accept(link),
      drop,
    );
    return { ...listener, ...change({ listener, links, request }) };
  },
});

/** Replaces members of the link's memory. */
const memoryWith = (change) => ({
  hasMemory: true,
  link: ({ memory }) => ({ memory: { ...memory, ...change(memory) } }),
});

export const faults = {
  none: {},
  "none-with-memory": { hasMemory: true },

  "delays-large-messages": {
    receiver(receiver) {
      const delayed = [];
      return {
        message(frames) {
          if (frames.at(-1).length >= 2 ** 20) delayed.push(copyOf(frames));
          else for (const message of [frames, ...delayed.splice(0)]) receiver.message(message);
        },
      };
    },
  },
  "drops-empty-frames": {
    link: (link) => ({ send: (frames) => link.send(frames.filter((frame) => frame.length > 0)) }),
  },
  "has-24-bit-lengths": {
    link: (link) => ({
      send: (frames) => link.send(frames.map((frame) => frame.subarray(0, frame.length % 2 ** 24))),
    }),
  },
  "ignores-byte-offsets": {
    link: (link) => ({
      send: ([body, ...rest]) =>
        link.send([
          body,
          ...rest.map((frame, index) =>
            index % 2 ? new Uint8Array(frame.buffer, 0, frame.length) : frame,
          ),
        ]),
    }),
  },
  "cuts-at-1024-frames": {
    link: (link) => ({ send: (frames) => link.send(frames.slice(0, 1024)) }),
  },
  "returns-a-boolean": { link: (link) => ({ send: (frames) => link.send(frames) ?? true }) },

  "reads-frames-late": { link: (link) => ({ send: queueing(link, (frames) => frames) }) },
  "masks-in-place": {
    link: (link) => ({
      send(frames) {
        const sending = link.send(copyOf(frames));
        if (frames.length > 1) frames.at(-1)[0] ^= 0xff;
        return sending;
      },
    }),
  },
  "reuses-allocated-frames": {
    receiver(receiver) {
      const bySize = new Map();
      return {
        allocate(size) {
          if (size < 2 ** 16) return receiver.allocate(size);
          if (!bySize.has(size)) bySize.set(size, receiver.allocate(size));
          return bySize.get(size);
        },
      };
    },
  },

  "allocates-whole-pages": memoryWith((memory) => ({
    allocate: (size) => memory.allocate(Math.ceil(size / 4096) * 4096),
  })),
  "allocates-one-buffer-twice": memoryWith((memory) => {
    const bySize = {};
    return { allocate: (size) => (bySize[size] ??= memory.allocate(size)) };
  }),
  "throws-when-used-up": memoryWith((memory) => ({
    allocate: (size) => memory.allocate(size) ?? assert.fail("the arena is full"),
  })),
  "shares-one-free-list": memoryWith((memory) => ({
    allocate: (size) => (freed.at(-1)?.byteLength === size ? freed.pop() : memory.allocate(size)),
    recycle: (buffer) => void freed.push(detach(buffer)),
  })),
  "moves-by-copying": memoryWith(() => ({ move: (buffer) => buffer.slice(0) })),
  "moves-without-the-bytes": memoryWith((memory) => ({
    move: (buffer) => memory.allocate(detach(buffer).byteLength),
  })),
  "recycles-without-detaching": memoryWith(() => ({ recycle: ignore })),
  "transfers-unasked": {
    hasMemory: true,
    link: (link) => ({ send: (frames) => link.send(frames, true) }),
  },
  "transfers-from-the-buffers-start": {
    hasMemory: true,
    link: (link) => ({
      send: ([body, ...rest], transfer) =>
        link.send(
          [body, ...rest.map((frame) => new Uint8Array(frame.buffer, 0, frame.length))],
          transfer,
        ),
    }),
  },
  "reuses-lent-buffers": {
    hasMemory: true,
    receiver(receiver) {
      let last;
      return {
        lend(buffer) {
          if (last?.byteLength > 0) new Uint8Array(last).fill(0);
          receiver.lend((last = buffer));
        },
      };
    },
  },
  "unmaps-on-abort": {
    hasMemory: true,
    link(link) {
      const given = [];
      const allocate = (size) => given[given.push(link.memory.allocate(size)) - 1];
      return {
        memory: { ...link.memory, allocate },
        abort: () => link.abort(given.forEach(link.memory.recycle)),
      };
    },
  },
  "takes-one-message-before-its-upgrade": {
    link(link) {
      let room = 1;
      return {
        upgrade: { offer: 1, complete: async () => void (room = Infinity) },
        send: (frames) => (room-- > 0 ? link.send(frames) : Promise.reject(new Error("too soon"))),
      };
    },
  },

  "ignores-pause": { link: () => ({ pause: ignore }) },
  "buffers-without-bound": { link: (link) => ({ send: queueing(link, copyOf) }) },
  "resumes-only-once": {
    link(link) {
      let resumes = 0;
      return { resume: () => resumes++ === 0 && link.resume() };
    },
  },

  "close-discards": { link: (link) => ({ close: async () => link.abort() }) },
  "hides-a-lost-peer": { receiver: () => ({ end: ignore, fail: ignore }) },
  "abort-throws-after-close": {
    link(link) {
      let closed = false;
      return {
        close: () => link.close().finally(() => (closed = true)),
        abort() {
          link.abort();
          if (closed) throw new Error("already closed");
        },
      };
    },
  },
  "abort-leaves-send-pending": {
    link: (link) => ({ send: (frames) => link.send(frames)?.catch(() => new Promise(ignore)) }),
  },
  "forgets-its-addresses": {
    link(link) {
      let description = link.describe();
      return {
        describe: () => description,
        close: () =>
          link.close().then(() => void (description = { ...description, peerLocation: "" })),
      };
    },
  },

  "never-admits": { receiver: () => ({ admit: ignore }) },
  "admits-only-the-count": {
    receiver: (receiver) => ({ admit: (count) => receiver.admit(count, 0) }),
  },

  "reports-port-zero": { backend: listenerWith(({ request }) => ({ location: request.location })) },
  "closes-accepted-links": {
    backend: listenerWith(({ listener, links }) => ({
      close: () => listener.close().then(() => links.forEach((link) => link.abort())),
    })),
  },
  "keeps-the-port": { backend: listenerWith(() => ({ close: async () => {} })) },
  "moves-to-a-free-port": {
    backend: (backend) => ({
      listen: (request, ...rest) =>
        backend
          .listen(request, ...rest)
          .catch(() => backend.listen({ ...request, location: "127.0.0.1:0" }, ...rest)),
    }),
  },
  "accepts-twice": {
    backend: (backend) => ({
      listen: (request, accept, drop) =>
        backend.listen(request, (link) => [link, link].forEach(accept), drop),
    }),
  },
  "makes-refusal-final": {
    backend: (backend) => ({
      dial: (request) =>
        backend.dial(request).catch((cause) => {
          throw new CommError("ERR_PROTOCOL", "Nothing listens there.", { cause });
        }),
    }),
  },

  "holds-the-event-loop": {
    link(link) {
      const timer = setInterval(ignore, 1000);
      return { abort: () => link.abort(clearInterval(timer)) };
    },
  },
  "keeps-every-receiver": { receiver: (receiver) => void leaked.push(receiver) },
  "swallows-sighup": { initialize: () => process.on("SIGHUP", ignore) },
  "removes-signal-handlers": { initialize: () => process.removeAllListeners("SIGHUP") },
};
