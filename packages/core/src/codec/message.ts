// Turns a message into frames and back: msgpack first, and then each large buffer.
import type { Frame } from "../contract.ts";
import { CommError, messageOf } from "../errors.ts";
import { totalBytes } from "../memory/frames.ts";
import { Holds } from "../memory/holds.ts";
import type { CodecContext, Decoding, Encoding } from "./context.ts";
import { malformed, type RootNames, Unsendable, unsendableMessage } from "./errors.ts";
import { charge, HEAP_COST, newHeapBudget } from "./heap-budget.ts";
import * as output from "./msgpack/output.ts";
import { readWhole } from "./msgpack/reader.ts";
import { shapesFor } from "./msgpack/shapes.ts";
import { writeValue } from "./msgpack/writer.ts";
import { locate } from "./undecodable.ts";

const NO_FRAME = new Uint8Array(0);

/**
 * Large buffers are viewed, and all else is read now. Give the result to `finishEncoding`. A port
 * gives `names`.
 */
export function encode(
  message: unknown,
  context: CodecContext,
  transfer: boolean,
  names?: RootNames,
): Encoding {
  const out = encodingOf(NO_FRAME, context);
  out.takesAtOnce = names !== undefined;
  if (transfer) out.holds = new Holds(true);
  try {
    // A reader could not tell it from the end of its iterator.
    if (message === undefined) throw new Unsendable("it is undefined; use null");
    const body = output.capture(context.config.limits.messageSize, writeBody, message, out);
    out.frames[0] = body;
    out.byteLength += body.length;
    return out;
  } catch (error) {
    finishEncoding(out);
    throw unsendableMessage(error, names);
  }
}

function writeBody(message: unknown, out: Encoding): void {
  output.reserve(out.context.headroom);
  writeValue(message, out);
  out.bundles?.finish();
}

export function encodingOf(body: Uint8Array, context: CodecContext): Encoding {
  // Before V8 optimises, a literal that has another inside it is a call into the runtime.
  const frames = [body];
  // A message that a getter writes overtakes the one that called it, whose ids must not change.
  const sentShapes = output.length() === 0 ? shapesFor(context) : undefined;
  context.unfinishedEncodings++;
  return {
    context,
    dialect: context.dialect,
    maxDepth: context.config.limits.depth,
    depth: 0,
    sentShapes,
    spelledShapes: undefined,
    bundles: undefined,
    frames,
    takesAtOnce: false,
    byteLength: body.length,
    holds: undefined,
    preparations: undefined,
  };
}

/** Call it once the frames are no longer read, whether or not they were sent. */
export function finishEncoding({ context, frames, holds }: Encoding): void {
  context.unfinishedEncodings--;
  output.recycle(frames[0] as Uint8Array);
  holds?.release();
}

/**
 * The first frame is only borrowed, and the message keeps the others. Gives a promise if
 * `decoding.incomplete` is then set.
 */
export function decode(decoding: Decoding): unknown {
  const { context, frames, shapes } = decoding;
  try {
    if (frames.length > 1) charge(decoding.heap, (frames.length - 1) * HEAP_COST.buffer);
    const message = readWhole(frames[0] as Uint8Array, context.headroom, decoding);
    // The second reading starts from the shapes that the first did, and must not change the comm's.
    const again = decoding.incomplete ? decodeAgain(decoding) : undefined;
    if (decoding.settled === undefined) context.receivedShapes = decoding.shapes;
    return again ?? message;
  } catch (error) {
    const failure = error instanceof CommError ? error : malformed(messageOf(error), error);
    if (!context.survivesBadValues || decoding.failedAt === undefined) throw failure;
    decoding.shapes = shapes;
    decoding.incomplete = false;
    const found = locate(
      frames[0] as Uint8Array,
      context.headroom,
      decoding.failedAt,
      decoding,
      failure,
    );
    if (decoding.settled === undefined) context.receivedShapes = decoding.shapes;
    return found;
  }
}

async function decodeAgain({ context, frames, payloads }: Decoding): Promise<unknown> {
  const again = decodingOf(frames.with(0, Buffer.from(frames[0] as Uint8Array)), context);
  again.settled = (await Promise.allSettled(payloads!)).values();
  return decode(again);
}

export function decodingOf(
  frames: readonly Frame[],
  context: CodecContext,
  byteLength = totalBytes(frames),
): Decoding {
  return {
    context,
    dialect: context.dialect,
    heap: newHeapBudget(),
    depthLeft: wireDepth(context),
    shapes: context.receivedShapes,
    bundles: undefined,
    failedAt: undefined,
    frames,
    byteLength,
    claimed: undefined,
    claimedCount: 0,
    payloads: undefined,
    incomplete: false,
    settled: undefined,
  };
}

/** A marker or a tag makes two levels of msgpack of one level of the message. */
export function wireDepth({ config }: CodecContext): number {
  return 2 * config.limits.depth + 2;
}
