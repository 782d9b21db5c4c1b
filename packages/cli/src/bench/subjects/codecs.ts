// How peers that carry only bytes encode a message. Bulk bytes travel bare in both codecs.
import { Packr, Unpackr } from "msgpackr";
import { BULK_MARK, type Message } from "../channel.ts";

/** A codec may keep state, so each connection needs its own. */
export interface Codec {
  readonly encode: (message: Message) => Buffer;
  readonly decode: (bytes: Buffer) => Message;
}

/** msgpackr as its own streams use it: records, with each shape sent once on a connection. */
export function msgpackCodec(): Codec {
  const packr = new Packr({ sequential: true, moreTypes: true });
  const unpackr = new Unpackr({ sequential: true, moreTypes: true });
  return withBareBulk(
    (message) => packr.pack(message),
    (bytes) => unpackr.unpack(bytes) as Message,
  );
}

const TYPED_ARRAYS = { Float32Array, Int32Array, Uint16Array };

interface Base64Array {
  readonly type: keyof typeof TYPED_ARRAYS;
  readonly base64: string;
}

/** Typed arrays go as base64. They are looked for at the top level only, since a replacer is slow. */
export function jsonCodec(): Codec {
  return withBareBulk(
    (message) => {
      const fields: Record<string, unknown> = { ...message };
      for (const key in fields) {
        const value = fields[key];
        if (!ArrayBuffer.isView(value)) continue;
        fields[key] = { type: value.constructor.name, base64: bufferOf(value).toString("base64") };
      }
      return Buffer.from(JSON.stringify(fields));
    },
    (bytes) => {
      const fields = JSON.parse(bytes.toString()) as Record<string, unknown>;
      for (const key in fields) {
        const value = fields[key] as Base64Array | null;
        if (typeof value !== "object" || value?.base64 === undefined) continue;
        const { buffer, byteOffset, length } = Buffer.from(value.base64, "base64");
        const type = TYPED_ARRAYS[value.type];
        fields[key] = new type(buffer, byteOffset, length / type.BYTES_PER_ELEMENT);
      }
      return fields;
    },
  );
}

function withBareBulk(
  encode: (message: Exclude<Message, Uint8Array>) => Buffer,
  decode: Codec["decode"],
): Codec {
  return {
    encode: (message) => (message instanceof Uint8Array ? bufferOf(message) : encode(message)),
    decode: (bytes) => (bytes[0] === BULK_MARK ? bytes : decode(bytes)),
  };
}

function bufferOf(view: ArrayBufferView): Buffer {
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength);
}
