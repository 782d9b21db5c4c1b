// Mistakes that a backend's author could make. Each replaces members of a sound backend, link or receiver.
import { setImmediate as nextTurn } from "node:timers/promises";
import { CommError } from "@commyard/core/backend";

const copyOf = (frames) => frames.map((frame) => Uint8Array.from(frame));
const ignore = () => {};
const leaked = [];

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

export const faults = {
  none: {},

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
