import { Opaque } from "@commyard/core";
import { payloadOf, quote } from "@commyard/core/internal";

const SHORT_TEXT = 0x8c;
const LONG_TEXT = 0x58;
const MEMOIZE = 0x94;
const ARGS = Buffer.from("\x8c\x04args\x94", "latin1");
/** The protocol and the length of the first frame. */
const PREAMBLE_BYTES = 11;

/**
 * A scheduler reports a task's exception only as a pickle. This picks the class name and the message
 * out of the usual layouts, without evaluating anything.
 */
export function describeException(exception: unknown): string {
  const frame = exception instanceof Opaque ? payloadOf(exception).frames[0] : exception;
  if (!(frame instanceof Uint8Array)) return "an exception";
  const pickle = Buffer.from(frame.buffer, frame.byteOffset, frame.length);
  let at = PREAMBLE_BYTES;

  function nextText(): string | undefined {
    const width = pickle[at] === SHORT_TEXT ? 1 : pickle[at] === LONG_TEXT ? 4 : 0;
    const start = at + 1 + width;
    if (width === 0 || start > pickle.length) return undefined;
    const end = start + pickle.readUIntLE(at + 1, width);
    if (pickle[end] !== MEMOIZE) return undefined;
    at = end + 1;
    return pickle.toString("utf8", start, end);
  }

  /** A module and a name, then STACK_GLOBAL and MEMOIZE. */
  function nextGlobal(): [module: string | undefined, name: string | undefined] {
    const names: [string | undefined, string | undefined] = [nextText(), nextText()];
    at += 2;
    return names;
  }

  let [module, name] = nextGlobal();
  let withAttributes = false;
  // tblib wraps the class in a call of its own, whose arguments follow a MARK.
  if (module?.startsWith("tblib") === true) {
    withAttributes = name?.endsWith("with_attrs") === true;
    at++;
    [module, name] = nextGlobal();
  }
  // cloudpickle rebuilds a class from a script by a call that takes its type and then its name.
  if (module?.startsWith("cloudpickle") === true) {
    at++;
    nextGlobal();
    return quote(nextText() ?? "an exception");
  }
  if (name === undefined) return "an exception";
  if (withAttributes) at = pickle.indexOf(ARGS, at) + ARGS.length;
  const message = nextText();
  return quote(message === undefined ? name : `${name}: ${message}`);
}
