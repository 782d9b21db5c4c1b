// Reads an IPC stream from chunks. The library's reader would join each message's body, and so copy
// every column; here each buffer is a view of the chunk that it arrived in.
import {
  type Data,
  type DataType,
  type Field,
  makeData,
  Message,
  RecordBatch,
  type Schema,
  Struct,
  util,
  Vector,
} from "apache-arrow";
import type { RecordBatch as BatchHeader } from "apache-arrow/ipc/metadata/message";
import { VectorLoader } from "apache-arrow/visitor/vectorloader";
import type { Contents } from "./adopt.ts";
import { Chunks } from "./chunks.ts";

/** The part of a byte array that the library's loader uses. */
interface Body {
  subarray(start: number, end: number): Uint8Array;
}

const CONTINUATION = -1;

export function readStream(chunks: unknown): Contents {
  const [first, ...rest] = messagesIn(new Chunks(chunks));
  if (!first?.message.isSchema()) throw new Error("the Arrow stream does not start with a schema");
  const schema = first.message.header() as Schema;
  checkNames(schema);
  const dictionaries = new Map<number, Vector>();
  const batches: RecordBatch[] = [];

  function load(header: BatchHeader, body: Body, columns: (Field | DataType)[]): Data[] {
    if (header.compression) throw new Error("the Arrow stream is compressed: write it without");
    return new VectorLoader(
      body as Uint8Array,
      header.nodes,
      header.buffers,
      dictionaries,
      schema.metadataVersion,
      header.variadicBufferCounts,
    ).visitMany<DataType>(columns);
  }

  for (const { message, body } of rest) {
    if (message.isRecordBatch()) {
      const header = message.header();
      const children = load(header, body, schema.fields);
      const data = makeData({ type: new Struct(schema.fields), length: header.length, children });
      batches.push(new RecordBatch(schema, data, message.metadata));
    } else if (message.isDictionaryBatch()) {
      const { id, isDelta, data } = message.header();
      const type = schema.dictionaries.get(id);
      if (type === undefined) throw new Error(`the Arrow schema has no dictionary ${id}`);
      const values = new Vector(load(data, body, [type]));
      const earlier = isDelta ? dictionaries.get(id) : undefined;
      dictionaries.set(id, (earlier?.concat(values) ?? values).memoize());
    } else {
      throw new Error("the Arrow stream has a message that is neither a batch nor a dictionary");
    }
  }
  return { schema, batches };
}

/** The library gives columns that share a name one type, and so would misread all but the last. */
function checkNames({ fields }: Schema): void {
  const lastByName = new Map(fields.map((field) => [field.name, field]));
  const clash = fields.find((field) => !util.compareFields(field, lastByName.get(field.name)));
  if (clash === undefined) return;
  throw new Error(`two columns of different types are named ${clash.name}: rename one`);
}

/** Each message is a marker, the length of its metadata, the metadata, and a body. */
function* messagesIn(stream: Chunks): Generator<{ message: Message; body: Body }> {
  for (let at = 0; at < stream.length;) {
    const prefix = stream.bytes(at, 8);
    const [marker, length = 0] = new Int32Array(prefix.buffer, prefix.byteOffset, 2);
    if (marker !== CONTINUATION) throw new Error("the bytes are not an Arrow IPC stream");
    at += prefix.length;
    if (length === 0) {
      if (at < stream.length) throw new Error("bytes follow the end of the Arrow stream");
      return;
    }
    const message = Message.decode(stream.bytes(at, length));
    const [bodyStart, { bodyLength }] = [at + length, message];
    at = bodyStart + bodyLength;
    if (bodyLength < 0 || at > stream.length) throw new Error("the Arrow stream is cut short");
    const subarray = (start: number, end: number): Uint8Array => {
      if (start < 0 || end > bodyLength) throw new Error("an Arrow buffer lies outside its batch");
      return stream.bytes(bodyStart + start, end - start);
    };
    yield { message, body: { subarray } };
  }
}
