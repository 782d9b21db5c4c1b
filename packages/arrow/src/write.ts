// Writes an IPC stream as chunks, in which each large column buffer is a view and not a copy.
import {
  AsyncByteQueue,
  type Data,
  RecordBatch,
  RecordBatchStreamWriter,
  type Vector,
} from "apache-arrow";
import { BufferRegion } from "apache-arrow/ipc/metadata/message";
import { VectorAssembler } from "apache-arrow/visitor/vectorassembler";
import type { Contents } from "./adopt.ts";

/** Shorter pieces are joined, since a comm would copy them anyway. */
const OWN_CHUNK_BYTES = 16 * 1024;

export function writeStream({ schema, batches }: Contents): Uint8Array[] {
  const sink = new ChunkSink();
  const writer = new Writer().reset(sink, schema);
  for (const batch of batches) writer.writeBatch(batch);
  writer.finish();
  return sink.chunks;
}

class ChunkSink extends AsyncByteQueue {
  readonly chunks: Uint8Array[] = [];
  #short: Uint8Array[] = [];

  override write(piece: Uint8Array): void {
    if (piece.length < OWN_CHUNK_BYTES) {
      this.#short.push(piece);
    } else {
      this.#joinShort();
      this.chunks.push(piece);
    }
  }

  override close(): void {
    this.#joinShort();
  }

  #joinShort(): void {
    if (this.#short.length === 0) return;
    const { buffer, byteOffset, length } = Buffer.concat(this.#short.splice(0));
    this.chunks.push(new Uint8Array(buffer, byteOffset, length));
  }
}

class Writer extends RecordBatchStreamWriter {
  /** Unlike `write`, this never ends the stream in silence over a difference between schemas. */
  writeBatch(batch: RecordBatch): void {
    this._writeRecordBatch(batch);
  }

  /**
   * The library counts a buffer's padding in its length. The padding lies in the next chunk, so a
   * reader would have to copy the buffer to join the two.
   */
  protected override _assembleRecordBatch(batch: RecordBatch | Vector) {
    const assembler = new Assembler();
    assembler.visitMany(batch instanceof RecordBatch ? batch.data.children : [...batch.data]);
    const { byteLength, nodes, buffers, variadicBufferCounts } = assembler;
    const bufferRegions = assembler.bufferRegions.map(
      ({ offset }, index) => new BufferRegion(offset, buffers[index]!.byteLength),
    );
    return { byteLength, nodes, buffers, bufferRegions, variadicBufferCounts };
  }
}

/**
 * A slice's buffers already start at its offset, but for these types the library applies the
 * offset again, and so writes the wrong rows.
 */
class Assembler extends (VectorAssembler as unknown as new () => VectorAssembler) {
  override visitUtf8View(data: Data): this {
    return super.visitUtf8View(data.clone(data.type, 0)) as this;
  }

  override visitBinaryView(data: Data): this {
    return super.visitBinaryView(data.clone(data.type, 0)) as this;
  }

  override visitUnion(data: Data): this {
    return super.visitUnion(data.clone(data.type, 0) as never);
  }
}
