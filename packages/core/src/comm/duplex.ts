import { Duplex } from "node:stream";
import { CommError } from "../errors.ts";
import { waitFor } from "../waits.ts";
import { sessionOf } from "./comm.ts";
import type { Comm } from "./types.ts";

/**
 * The comm as a stream in object mode, one message for each chunk, with backpressure both ways.
 * `end()` finishes when the peer has everything, and the peer's replies can still be read.
 * Destroying the stream before either direction is done aborts the comm.
 */
export function toDuplex<In, Out>(comm: Comm<In, Out>): Duplex {
  const session = sessionOf(comm);
  if (session === undefined) {
    throw new CommError("ERR_BAD_ARGUMENT", "toDuplex() takes a comm from connect() or listen().");
  }
  session.allowsHalfOpen = true;
  const messages = comm[Symbol.asyncIterator]();

  const onRead = ({ done, value }: IteratorResult<In, unknown>): void => {
    if (done !== true && value === null) {
      const reason =
        "The peer sent null, which a stream takes for its end. Have it wrap the value.";
      throw new CommError("ERR_PROTOCOL", reason);
    }
    duplex.push(done === true ? null : value);
  };

  const duplex = new Duplex({
    objectMode: true,
    // A message may be of any size, and the comm has a queue of its own.
    highWaterMark: 1,
    read() {
      messages
        .next()
        .then(onRead)
        .catch((error: Error) => duplex.destroy(error));
    },
    write(message: Out, _encoding, done) {
      comm.write(message).then(() => done(), done);
    },
    final(done) {
      waitFor(session.endWrites(), "Ending the stream", undefined).then(() => done(), done);
    },
    destroy(error, done) {
      if (error === null && (duplex.readableEnded || duplex.writableFinished)) {
        return void comm.close().then(() => done(null), done);
      }
      comm.abort();
      done(error);
    },
  });
  return duplex;
}
