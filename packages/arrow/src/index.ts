import { createRequire } from "node:module";
import type { ValueType } from "@commyard/core";
import * as arrow from "apache-arrow";
import { Adopter, isFromAnyCopy, type Library } from "./adopt.ts";
import { readStream } from "./read.ts";
import { writeStream } from "./write.ts";

/** What core loads by itself. Values arrive in the program's own module format of apache-arrow. */
export const types: readonly ValueType[] = typesReceivedAs(() => commonJsBuild() ?? arrow);

/** For `registerType`, where values must arrive as those of one particular copy of apache-arrow. */
export function typesFor(library: { readonly Table: unknown }): readonly ValueType[] {
  if (typeof library?.Table !== "function") {
    throw new TypeError("typesFor() takes the apache-arrow module.");
  }
  return typesReceivedAs(() => library as Library);
}

/** Both types travel as an Arrow IPC stream, cut into a list of byte chunks. */
function typesReceivedAs(library: () => Library): ValueType[] {
  return [
    {
      name: "arrow.Table",
      test: (value: unknown) => isFromAnyCopy(value, "Table"),
      encode: (table: arrow.Table) => writeStream(new Adopter(arrow).contents(table)),
      decode(chunks) {
        const target = library();
        const { schema, batches } = new Adopter(target).contents(readStream(chunks));
        // The library cannot slice a table that has no batch.
        if (batches.length === 0) batches.push(new target.RecordBatch(schema, undefined));
        return new target.Table(schema, batches);
      },
    },
    {
      name: "arrow.RecordBatch",
      test: (value: unknown) => isFromAnyCopy(value, "RecordBatch"),
      encode: (batch: arrow.RecordBatch) =>
        writeStream(new Adopter(arrow).contents({ schema: batch.schema, batches: [batch] })),
      decode(chunks) {
        const target = library();
        const { schema, batches } = new Adopter(target).contents(readStream(chunks));
        if (batches.length > 1)
          throw new Error(`its stream has ${batches.length} batches, not one`);
        return batches[0] ?? new target.RecordBatch(schema, undefined);
      },
    },
  ];
}

const require = createRequire(import.meta.url);
let commonJsPath: string | undefined;

/** The CommonJS build, if this is a CommonJS program that has loaded it. */
function commonJsBuild(): Library | undefined {
  if (require.main === undefined) return undefined;
  commonJsPath ??= require.resolve("apache-arrow");
  return require.cache[commonJsPath]?.exports as Library | undefined;
}
