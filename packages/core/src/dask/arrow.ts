// Dask sends a pyarrow table as one frame that holds an Arrow IPC stream.
import type { CodecContext } from "../codec/message.ts";
import { typeNamed, type ValueType } from "../codec/value-types.ts";
import { CommError } from "../errors.ts";
import type { Payload } from "./payload.ts";

/** The value types of `@commyard/arrow`, which encode as a list of chunks of such a stream. */
const ARROW_TYPES = ["arrow.Table", "arrow.RecordBatch"];

/** Gives nothing for a type that Dask has no twin of. */
export function encodeArrow(type: ValueType, value: object): Payload | undefined {
  if (!ARROW_TYPES.includes(type.name)) return undefined;
  const name = type.name.replace("arrow.", "");
  const header = {
    serializer: "dask",
    type: `pyarrow.lib.${name}`,
    "type-serialized": Buffer.from(`cpyarrow.lib\n${name}\n.`),
    "sub-header": {},
  };
  const stream = Buffer.concat(type.encode(value) as Uint8Array[]);
  return { marker: "__Serialized__", header, frames: [stream] };
}

export function decodeArrow(className: string, stream: Uint8Array, context: CodecContext): unknown {
  const type = typeNamed(className.replace("pyarrow.lib.", "arrow."), context.typePackages);
  if (type !== undefined) return type.decode([stream]);
  throw new CommError(
    "ERR_BACKEND_UNAVAILABLE",
    `A ${className} stays an Opaque until @commyard/arrow and apache-arrow are installed.`,
  );
}
