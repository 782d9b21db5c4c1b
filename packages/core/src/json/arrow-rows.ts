// An Arrow table's rows as ordinary values. It knows the format's type IDs, and no library.
interface ArrowType {
  readonly typeId: number;
  readonly children: readonly ArrowField[];
  readonly dictionary: ArrowType;
  readonly scale: number;
  readonly unit: number;
}

interface ArrowField {
  readonly name: string;
  readonly type: ArrowType;
}

export interface ArrowTable extends Iterable<unknown> {
  readonly schema: { readonly fields: readonly ArrowField[] };
  readonly numRows: number;
  getChildAt(index: number): Iterable<unknown>;
}

const TYPE = {
  dictionary: -1,
  binary: 4,
  decimal: 7,
  date: 8,
  timestamp: 10,
  list: 12,
  struct: 13,
  fixedSizeBinary: 15,
  fixedSizeList: 16,
  map: 17,
  duration: 18,
  largeBinary: 19,
  largeList: 21,
  binaryView: 23,
} as const;

/** A `Table` or a `RecordBatch`, of any copy of apache-arrow. */
export function isArrowTable(value: object): value is ArrowTable {
  const { getChildAt, schema } = value as Partial<ArrowTable>;
  return typeof getChildAt === "function" && Array.isArray(schema?.fields);
}

export function arrowRows(table: ArrowTable): Map<string, unknown>[] {
  const { fields } = table.schema;
  const columns = fields.map(({ type }, index) => cellsOf(table.getChildAt(index), type));
  return Array.from(
    { length: table.numRows },
    (_, row) => new Map(fields.map(({ name }, index) => [name, columns[index]![row]])),
  );
}

function cellsOf(vector: Iterable<unknown>, type: ArrowType): unknown[] {
  return Array.from(vector, (cell) => cellOf(cell, type));
}

function cellOf(cell: unknown, type: ArrowType): unknown {
  if (cell === null || cell === undefined) return null;
  switch (type.typeId) {
    case TYPE.dictionary:
      return cellOf(cell, type.dictionary);
    case TYPE.date:
    case TYPE.timestamp:
      return new Date(Math.floor(Number(cell)));
    case TYPE.duration:
      // The units are seconds, and then each a thousandth of the last.
      return (Number(cell) * 1000) / 1000 ** type.unit;
    case TYPE.decimal:
      return decimalText(cell as Uint32Array, type.scale);
    case TYPE.binary:
    case TYPE.largeBinary:
    case TYPE.fixedSizeBinary:
    case TYPE.binaryView:
      return Buffer.from(cell as Uint8Array);
    case TYPE.list:
    case TYPE.largeList:
    case TYPE.fixedSizeList:
      return cellsOf(cell as Iterable<unknown>, type.children[0]!.type);
    case TYPE.struct:
      return new Map(entriesOf(cell, (index) => [undefined, type.children[index]!.type]));
    case TYPE.map: {
      const [key, value] = type.children[0]!.type.children;
      return new Map(entriesOf(cell, () => [key!.type, value!.type]));
    }
    default:
      return cell;
  }
}

function entriesOf(
  cell: unknown,
  typesAt: (index: number) => [key: ArrowType | undefined, value: ArrowType],
): [unknown, unknown][] {
  return Array.from(cell as Iterable<[unknown, unknown]>, ([key, value], index) => {
    const [keyType, valueType] = typesAt(index);
    return [keyType === undefined ? key : cellOf(key, keyType), cellOf(value, valueType)];
  });
}

/** `words` are a signed integer, least significant first. */
function decimalText(words: Uint32Array, scale: number): string {
  const bits = Array.from(words).reduceRight((sum, word) => (sum << 32n) | BigInt(word), 0n);
  const units = BigInt.asIntN(32 * words.length, bits);
  if (scale <= 0) return String(units * 10n ** BigInt(-scale));
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, "0");
  return `${units < 0n ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}
