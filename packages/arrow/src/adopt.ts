// One copy of apache-arrow takes another's data types for Null, and so writes a broken stream with
// no error. Its ES module and CommonJS builds count as two copies. So values are rebuilt from the
// right copy's classes, round the same buffers.
import type * as arrow from "apache-arrow";
import type { Data, DataType, Field, RecordBatch, Schema, Vector } from "apache-arrow";

export type Library = typeof arrow;

export interface Contents {
  readonly schema: Schema;
  readonly batches: RecordBatch[];
}

export function isFromAnyCopy(value: unknown, name: "Table" | "RecordBatch"): boolean {
  // The library puts this tag on the class, and not on its prototype.
  const { constructor, schema } = Object(value) as { constructor?: object; schema?: Schema };
  return (
    Reflect.get(constructor ?? {}, Symbol.toStringTag) === name && Array.isArray(schema?.fields)
  );
}

/** Rebuilds one value from the classes of `library`. */
export class Adopter {
  readonly #library: Library;
  /** The library tells by identity whether two columns or batches share a dictionary. */
  readonly #adopted = new Map<object, unknown>();

  constructor(library: Library) {
    this.#library = library;
  }

  contents({ schema: { fields, metadata }, batches }: Contents): Contents {
    const { makeData, RecordBatch, Schema, Struct } = this.#library;
    const schema = new Schema(
      fields.map((field: Field<DataType>) => this.#field(field)),
      metadata,
    );
    const type = new Struct(schema.fields);
    const adopt = (batch: RecordBatch): RecordBatch => {
      const children = batch.data.children.map((column) => this.#data(column));
      const data = makeData({ type, length: batch.numRows, children });
      // Older copies have no metadata on a batch, and refuse a third argument.
      return batch.metadata?.size > 0 && "metadata" in RecordBatch.prototype
        ? new RecordBatch(schema, data, batch.metadata)
        : new RecordBatch(schema, data);
    };
    return { schema, batches: batches.map(adopt) };
  }

  #field({ name, type, nullable, metadata }: Field<DataType>): Field {
    return new this.#library.Field(name, this.#type(type), nullable, metadata);
  }

  #type(type: DataType): DataType {
    if (this.#isOwn(type)) return type;
    return this.#once(type, () => {
      const { DataType } = this.#library;
      // The tag is the class's name, except that of Date_.
      const tag = type[Symbol.toStringTag];
      const own: unknown = Reflect.get(this.#library, tag === "Date" ? "Date_" : tag);
      if (typeof own !== "function") throw new Error(`this apache-arrow has no type ${tag}`);
      return Object.assign(
        Reflect.construct(DataType, [type.typeId], own) as DataType,
        type,
        type.children && {
          children: type.children.map((field: Field<DataType>) => this.#field(field)),
        },
        DataType.isDictionary(type) && {
          indices: this.#type(type.indices),
          dictionary: this.#type(type.dictionary as DataType),
        },
      );
    });
  }

  #data(data: Data): Data {
    if (this.#isOwn(data.type)) return data;
    const children = data.children.map((child) => this.#data(child));
    // makeData takes what each type needs, and views the values as its own version's class of array.
    return this.#library.makeData({
      type: this.#type(data.type),
      offset: data.offset,
      length: data.length,
      nullCount: data.nullCount,
      nullBitmap: data.nullBitmap,
      valueOffsets: data.valueOffsets as unknown,
      typeIds: data.typeIds as unknown,
      data: data.values as unknown,
      views: data.values as unknown,
      variadicBuffers: data.variadicBuffers,
      children,
      child: children[0],
      dictionary: data.dictionary && this.#dictionary(data.dictionary),
    } as Parameters<Library["makeData"]>[0]);
  }

  #dictionary(values: Vector): Vector {
    return this.#once(values, () => {
      const parts = values.data.map((part: Data) => this.#once(part, () => this.#data(part)));
      return new this.#library.Vector(parts).memoize();
    });
  }

  #isOwn(type: DataType): boolean {
    return type instanceof this.#library.DataType;
  }

  #once<Value extends object>(foreign: Value, adopt: () => Value): Value {
    if (!this.#adopted.has(foreign)) this.#adopted.set(foreign, adopt());
    return this.#adopted.get(foreign) as Value;
  }
}
