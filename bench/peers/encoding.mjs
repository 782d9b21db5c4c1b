// Peers carry bytes: small objects as msgpack, and bulk payloads bare, with no envelope to pay for.
import { pack, unpack } from "msgpackr";

/** Every small message is shorter than this, and every bulk payload longer. */
const SMALL_BYTES = 128;

export const encode = (message) =>
  message instanceof Uint8Array
    ? Buffer.from(message.buffer, message.byteOffset, message.length)
    : pack(message);

export const decode = (bytes) => (bytes.length < SMALL_BYTES ? unpack(bytes) : bytes);
