// Records mostly have keys that others had before. Such a list of keys, or shape, is spelled once on
// a comm, and later records give only its id and their values.
import { malformed } from "../errors.ts";
import { indexCost, objectCost } from "../heap-budget.ts";
import * as output from "./output.ts";

export const SHAPE_EXTENSION = { known: 4, spelled: 5 } as const;
const SEPARATOR = "\0";
const MAX_KEYS = 64;
const MAX_SPELLING_LENGTH = 2048;
const MAX_SHAPES = 256;
/** The tree starts afresh at this size, since keys that are data never stop changing. */
const MAX_NODES = 4096;

/** A node of the thread's tree of keys. The path to it is its shape. */
export interface Shape {
  readonly spellingLength: number;
  /** It is -1 until a record ends here. */
  id: number;
  children: Map<string, Shape> | undefined;
  /** The child that was last asked for. Its key is always a string, which V8 compares fastest. */
  latestKey: string;
  latestChild: Shape | undefined;
}

/** The part of a pass that shapes need. Both lists are indexed by id. */
export interface ShapeWriting {
  /** What the peer has been sent. Without it, records go as maps. */
  readonly sentShapes: Shape[] | undefined;
  /** What this message spells. It may yet be cancelled, so the peer does not know these. */
  spelledShapes: Shape[] | undefined;
}

let root = newNode(0);
let nodeCount = 0;
let shapeCount = 0;
let isFull = false;

/** The part of a comm's state that shapes need. */
export interface ShapeSender {
  readonly sentShapes: Shape[] | undefined;
  /** The root of the tree that its unsent messages took their ids from. */
  shapeTree: Shape | undefined;
  /** Messages that are encoded, and neither sent nor dropped. */
  unfinishedEncodings: number;
}

/**
 * Call it before a message. Messages may overtake each other, so those that are unsent must agree on
 * what each id means. After a fresh start a comm uses no shapes until the earlier ones are out.
 */
export function shapesFor(sender: ShapeSender): Shape[] | undefined {
  if (isFull) {
    root = newNode(0);
    nodeCount = shapeCount = 0;
    isFull = false;
  }
  if (sender.unfinishedEncodings === 0) sender.shapeTree = root;
  return sender.shapeTree === root ? sender.sentShapes : undefined;
}

/** Names a record's shape, and spells it if the peer lacks it. Returns false if it has none. */
export function writeShape(keys: readonly string[], out: ShapeWriting): boolean {
  const count = keys.length;
  if (count === 0 || count > MAX_KEYS) return false;
  let shape = root;
  for (let index = 0; index < count; index++) {
    const key = keys[index]!;
    const child = key === shape.latestKey ? shape.latestChild : childOf(shape, key);
    if (child === undefined) return grow(shape, key);
    shape = child;
  }
  if (shape.id < 0) {
    if (shapeCount === MAX_SHAPES) return startAfresh();
    shape.id = shapeCount++;
  }
  const { id } = shape;
  if ((out.spelledShapes?.[id] ?? out.sentShapes![id]) === shape) {
    output.head16(0xd4, (SHAPE_EXTENSION.known << 8) | id);
  } else {
    (out.spelledShapes ??= [])[id] = shape;
    output.head16(0xd4, (SHAPE_EXTENSION.spelled << 8) | id);
    output.text(keys.join(SEPARATOR));
  }
  return true;
}

/** Call it as a message goes to the link. */
export function noteShapesSent({ sentShapes, spelledShapes }: ShapeWriting): void {
  spelledShapes?.forEach((shape, id) => (sentShapes![id] = shape));
}

function childOf(parent: Shape, key: string): Shape | undefined {
  parent.latestKey = key;
  return (parent.latestChild = parent.children?.get(key));
}

/** A record adds one node at most, so keys that never recur cost little and never become a shape. */
function grow(parent: Shape, key: string): false {
  if (nodeCount === MAX_NODES) return startAfresh();
  const length = parent.spellingLength + key.length + 1;
  const fits = length <= MAX_SPELLING_LENGTH && !key.includes(SEPARATOR) && key.isWellFormed();
  if (!fits || key === "__proto__") return false;
  (parent.children ??= new Map()).set(key, (parent.latestChild = newNode(length)));
  nodeCount++;
  return false;
}

function startAfresh(): false {
  isFull = true;
  return false;
}

function newNode(spellingLength: number): Shape {
  return { spellingLength, id: -1, children: undefined, latestKey: "", latestChild: undefined };
}

/** The cache starts afresh at this size. */
const CACHED_BUILDERS = 256;
/** Compiling costs about what building this many records does. */
const USES_BEFORE_COMPILING = 500;

type Members = Record<string, unknown>;
type Build = <Source>(read: (source: Source) => unknown, source: Source) => Members;

const builders = new Map<string, RecordBuilder>();
let compiledCount = 0;

/** All comms share the builders, so that a shape is compiled once. */
export function builderFor(spelling: string): RecordBuilder {
  let builder = builders.get(spelling);
  if (builder === undefined) {
    if (builders.size === CACHED_BUILDERS) builders.clear();
    builders.set(spelling, (builder = new RecordBuilder(spelling)));
  }
  return builder;
}

/** Builds the records of one shape. A property whose value is undefined is left out. */
export class RecordBuilder {
  readonly heapCost: number;
  readonly keys: readonly string[];
  #compiled: Build | undefined = undefined;
  #uses = 0;

  constructor(spelling: string) {
    const keys = spelling.split(SEPARATOR, MAX_KEYS + 1);
    const isTooLong = keys.length > MAX_KEYS || spelling.length > MAX_SPELLING_LENGTH;
    if (isTooLong || keys.includes("__proto__")) throw malformed("a shape has unfit keys");
    // Inline caches match only V8's own copy of a property name.
    this.keys = keys.map((key) => Object.keys({ [key]: 0 })[0]!);
    this.heapCost = objectCost(keys.length) + indexCost(keys);
  }

  build<Source>(read: (source: Source) => unknown, source: Source): Members {
    if (this.#compiled !== undefined) return this.#compiled(read, source);
    const keys = this.keys;
    if (++this.#uses === USES_BEFORE_COMPILING) this.#compiled = compile(keys);
    const record: Members = {};
    for (let index = 0; index < keys.length; index++) {
      const value = read(source);
      if (value !== undefined) record[keys[index]!] = value;
    }
    return record;
  }
}

/**
 * A constructor of its own gives a shape monomorphic inline caches. The keys are arguments, so
 * nothing from the peer becomes source text.
 */
function compile(keys: readonly string[]): Build | undefined {
  const each = (text: (index: number) => string): string[] =>
    keys.map((_key, index) => text(index));
  // V8 would share the caches of two functions with the same text, so each is numbered.
  const source = `
    function Record(${each((index) => `v${index}`).join()}) {
      ${each((index) => `if (v${index} !== undefined) this[k${index}] = v${index};`).join("")}
    }
    Record.prototype = Object.prototype;
    return (read, source) => new Record(${each(() => "read(source)").join()}); // ${compiledCount++}`;
  try {
    // oxlint-disable-next-line typescript/no-implied-eval
    const make = new Function(...each((index) => `k${index}`), source);
    return (make as (...keys: string[]) => Build)(...keys);
  } catch {
    // The process runs with --disallow-code-generation-from-strings.
    return undefined;
  }
}
