// Streams that are no sockets: they call the peer from inside `write`, and keep the chunks given.
import { Duplex } from "node:stream";
import { CommError, streamLink } from "@commyard/core/backend";

function duplexPair() {
  const waiting = [];
  const ends = [0, 1].map(
    (side) =>
      new Duplex({
        write(chunk, _encoding, done) {
          if (ends[1 - side].push(chunk)) done();
          else waiting[side] = done;
        },
        read() {
          const done = waiting[1 - side];
          waiting[1 - side] = undefined;
          done?.();
        },
        final(done) {
          ends[1 - side].push(null);
          done();
        },
        destroy(error, done) {
          if (!this.writableFinished) ends[1 - side].destroy();
          done(error);
        },
      }),
  );
  return ends;
}

function linkOf(stream, localLocation, peerLocation) {
  const description = { localLocation, peerLocation, transports: ["memory"] };
  return streamLink(stream, { describe: () => description });
}

export function initialize() {
  const listeners = new Map();
  let count = 0;
  return {
    async dial({ location }) {
      if (!listeners.has(location)) throw new Error("nothing listens there");
      const [near, far] = duplexPair();
      listeners.get(location)(linkOf(far, location, ""));
      return linkOf(near, "", location);
    },
    async listen(request, accept) {
      const location = request.location || `end-${++count}`;
      if (listeners.has(location)) throw new CommError("ERR_ADDRESS_IN_USE", "It is taken.");
      listeners.set(location, accept);
      return { location, close: async () => void listeners.delete(location) };
    },
  };
}
