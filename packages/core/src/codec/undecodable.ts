// A well-formed message may hold a value that cannot be made. On a comm that carries calls, that
// fails one call, so the message is walked again to find which.
import { CommError, quote } from "../errors.ts";
import {
  malformed,
  pathText,
  reasonOf,
  type RootNames,
  stepTo,
  stepToKey,
  stepToValue,
} from "./errors.ts";
import { newHeapBudget } from "./heap-budget.ts";
import { BUNDLED_TEXT, BundleReader } from "./msgpack/bundle.ts";
import * as input from "./msgpack/input.ts";
import type { Reading } from "./msgpack/reader.ts";
import { builderFor, SHAPE_EXTENSION } from "./msgpack/shapes.ts";

const TAGGED_EXTENSION = 1;

/** Stands for a message, which is a list, that could not be decoded. */
export class Undecodable {
  /** The list's items before the one with the bad value. Only text and whole numbers are kept. */
  readonly head: unknown[] = [];
  /** The steps from that item to the value, such as `.when` and `[2]`. */
  path: string[] = [];
  readonly error: CommError;

  constructor(error: CommError) {
    this.error = error;
  }

  /** Gives an error with the value's path. */
  explain(names: RootNames): CommError {
    const path = (names[this.head.length] ?? "message") + pathText(this.path);
    const cause = this.error.cause ?? this.error;
    return new CommError("ERR_UNDECODABLE", `Cannot decode ${path}: ${reasonOf(this.error)}.`, {
      cause,
    });
  }
}

/** What a value's first bytes say. */
interface Header {
  readonly kind: "scalar" | "list" | "map" | "shaped" | "tagged";
  readonly members: number;
  readonly scalar?: string | number | null;
  readonly keys?: readonly string[];
}

interface Level {
  readonly header: Header;
  index: number;
  /** The member before the current one: a map's key, or a tagged value's name. */
  label: Header["scalar"];
}

/**
 * Finds the value that holds the byte `reading.failedAt`, and learns the shapes that the whole message
 * spells, since later messages use them. Throws if the message is not well formed.
 */
export function locate(
  frame: Uint8Array,
  start: number,
  reading: Reading,
  error: CommError,
): Undecodable {
  const found = new Undecodable(error);
  const levels: Level[] = [];
  const bundles = new BundleReader();
  const walk = (): void => {
    // Beyond the failure only a count is kept, so any depth is safe.
    for (let pending = 1, last: Header | undefined; pending > 0; pending += last.members - 1) {
      const isBefore = input.at <= reading.failedAt!;
      if (isBefore && last !== undefined) enterNext(levels, last, found.head);
      last = readHeader(reading, isBefore, bundles);
    }
    input.take(input.end - input.at);
  };
  input.readAll(frame, start, walk, undefined);
  if (levels[0]?.header.kind !== "list") throw error;
  found.path = levels.slice(1).flatMap((level, at) => stepOf(level, levels[at]!));
  return found;
}

/** Moves on from the value whose header is `last`: into it, or else to the next. */
function enterNext(levels: Level[], last: Header, head: unknown[]): void {
  if (last.members > 0) return void levels.push({ header: last, index: 0, label: undefined });
  const depth = levels.length;
  while (++levels.at(-1)!.index === levels.at(-1)!.header.members) levels.pop();
  const label = (levels.at(-1)!.label = levels.length === depth ? last.scalar : null);
  if (levels.length === 1 && head.length < 8) head.push(label);
}

/** A Map is a tagged list of keys and values in turn, so its two levels make one step. */
function stepOf(level: Level, parent: Level): string | [] {
  const { header, index, label } = level;
  if (isMap(level)) return [];
  if (header.kind === "list" && !isMap(parent)) return `[${index}]`;
  if (header.kind === "shaped") return stepTo(header.keys![index]!);
  if (header.kind === "tagged") return `<${quote(String(label)).slice(1, -1)}>`;
  if (index % 2 === 0) return stepToKey(index >> 1);
  const isProperty = header.kind === "map" && typeof label === "string";
  return isProperty ? stepTo(label) : stepToValue(index >> 1, label);
}

function isMap({ header, label }: Level): boolean {
  return header.kind === "tagged" && label === "Map";
}

function readHeader(reading: Reading, keepsText: boolean, bundles: BundleReader): Header {
  const type = input.byte();
  if (type < 0x80) return scalar(type);
  if (type < 0x90) return { kind: "map", members: 2 * (type - 0x80) };
  if (type < 0xa0) return { kind: "list", members: type - 0x90 };
  if (type < 0xc0) return text(type - 0xa0, keepsText);
  if (type === BUNDLED_TEXT && !reading.dialect.packs) throw malformed("it has the byte 0xc1");
  if (type === BUNDLED_TEXT) {
    return keepsText ? scalar(bundles.next(input.byte(), newHeapBudget())) : skip(1);
  }
  if (type < 0xc4) return skip(0);
  if (type >= 0xe0) return scalar(type - 0x100);
  if (type < 0xc7) return skip(input.unsigned(1 << (type - 0xc4)));
  if (type < 0xca) return extension(input.unsigned(1 << (type - 0xc7)), reading);
  if (type >= 0xcc && type < 0xcf) return scalar(input.unsigned(1 << (type - 0xcc)));
  if (type === 0xcb) return scalar(input.view.getFloat64(input.take(8)));
  if (type === 0xca) return scalar(input.view.getFloat32(input.take(4)));
  if (type === 0xcf || type === 0xd3) return scalar(Number(input.int64(type === 0xd3)));
  if (type < 0xd3)
    return scalar(input.bytes.readIntBE(input.take(1 << (type - 0xd0)), 1 << (type - 0xd0)));
  if (type < 0xd9) return extension(1 << (type - 0xd4), reading);
  if (type < 0xdc) return text(input.unsigned(1 << (type - 0xd9)), keepsText);
  if (type < 0xde) return { kind: "list", members: input.unsigned(2 << (type - 0xdc)) };
  return { kind: "map", members: 2 * input.unsigned(2 << (type - 0xde)) };
}

function extension(length: number, reading: Reading): Header {
  const type = input.byte();
  if (type === TAGGED_EXTENSION) return { kind: "tagged", members: 2 };
  const isShape = type === SHAPE_EXTENSION.known || type === SHAPE_EXTENSION.spelled;
  if (!isShape || length !== 1 || !reading.dialect.packs) return skip(length);
  const id = input.byte();
  if (type === SHAPE_EXTENSION.spelled) {
    const first = input.byte();
    const size = first < 0xc0 ? first - 0xa0 : input.unsigned(first === 0xd9 ? 1 : 2);
    if (size < 0 || (first >= 0xc0 && first !== 0xd9 && first !== 0xda)) {
      throw malformed("a shape's spelling is not text");
    }
    const shapes = (reading.shapes = reading.shapes.slice());
    shapes[id] = builderFor(text(size, true).scalar as string);
  }
  const keys = reading.shapes[id]?.keys;
  if (keys === undefined) throw malformed("a record has a shape that was not spelled");
  return { kind: "shaped", members: keys.length, keys };
}

function scalar(value: Header["scalar"] & {}): Header {
  return { kind: "scalar", members: 0, scalar: value };
}

function skip(byteLength: number): Header {
  input.take(byteLength);
  return { kind: "scalar", members: 0, scalar: null };
}

function text(byteLength: number, keeps: boolean): Header {
  if (!keeps || byteLength > 0xffff) return skip(byteLength);
  const start = input.take(byteLength);
  return scalar(input.bytes.toString("utf8", start, start + byteLength));
}
