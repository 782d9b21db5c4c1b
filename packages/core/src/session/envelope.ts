import type { Frame } from "../contract.ts";
import { CommError } from "../errors.ts";
import { isHostFrame, readInt32, writeInt32 } from "../memory/frames.ts";

/** No msgpack value starts with this byte. */
const MARK = 0xc1;
export const ENVELOPE_BYTES = 10;

/** What follows the mark. A peer ignores a kind that it does not know. */
export const KIND = {
  heartbeat: 0,
  /** Asks to close, and answers that request: whoever answers has everything sent before it. */
  goodbye: 1,
  /** A heartbeat that adds: this side has taken in more of your messages since the last one. */
  takingIn: 2,
  message: 3,
  /** Names a type that this side has registered since the handshake. */
  type: 4,
  /** This side writes no more, but still reads. */
  endOfWrites: 5,
  /** Gives the lengths of a message that follows in pieces. With none, it withdraws that message. */
  beginPieces: 6,
  piece: 7,
} as const;

/**
 * What starts every first frame between commyard peers: a mark, a kind, and how many messages its
 * sender had sent and received, modulo 2³². A Dask peer's messages have none.
 */
export class Envelope {
  /** The bytes before a message's msgpack. A control frame is at least this long. */
  readonly headroom: number;
  #sent = 0;
  #received = 0;
  #confirmed = 0;

  constructor(peer: "dask" | "commyard") {
    this.headroom = peer === "dask" ? 0 : ENVELOPE_BYTES;
  }

  /** Whether the peer has said that it has every message that was sent. */
  get allConfirmed(): boolean {
    return this.#confirmed === this.#sent;
  }

  control(kind: number, rest: string | Uint8Array = ""): Uint8Array {
    const frame = Buffer.concat([new Uint8Array(ENVELOPE_BYTES), Buffer.from(rest)]);
    frame.set([MARK, kind]);
    return frame;
  }

  /** Call it as a first frame goes to the link, since a queued write may be cancelled. */
  stamp(frame: Uint8Array, isMessage: boolean): void {
    if (this.headroom > 0) {
      frame[0] = MARK;
      if (isMessage) frame[1] = KIND.message;
      writeInt32(frame, 2, this.#sent);
      writeInt32(frame, 6, this.#received);
    }
    if (isMessage) this.#sent = (this.#sent + 1) | 0;
  }

  /** Gives the kind of what has arrived. Throws if something was lost, repeated or reordered. */
  open(frames: readonly Frame[]): number {
    const frame = frames[0];
    if (frame === undefined || !isHostFrame(frame))
      throw broken("its first frame is not in host memory");
    if (this.headroom === 0) return KIND.message;
    if (frame[0] !== MARK || frame.length < ENVELOPE_BYTES) throw broken("it has no envelope");
    const number = readInt32(frame, 2);
    if (number !== this.#received) {
      throw broken(`it follows message ${number >>> 0}, and ${this.#received >>> 0} have arrived`);
    }
    const confirmed = readInt32(frame, 6);
    if (((this.#sent - confirmed) | 0) < 0) throw broken("it confirms more than was sent");
    this.#confirmed = confirmed;
    if (frame[1] === KIND.message) this.#received = (number + 1) | 0;
    return frame[1]!;
  }
}

export function isPiece(frame: Uint8Array): boolean {
  return frame.length === ENVELOPE_BYTES && frame[0] === MARK && frame[1] === KIND.piece;
}

function broken(reason: string): CommError {
  return new CommError(
    "ERR_PROTOCOL",
    `What came from the peer is out of order or damaged: ${reason}. The transport has lost, ` +
      'repeated or altered a message. Connect again, and run "commyard doctor" if it recurs.',
  );
}
