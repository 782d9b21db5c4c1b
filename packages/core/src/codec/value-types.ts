import { warn } from "../diagnostics.ts";
import { CommError, messageOf, quote } from "../errors.ts";
import { isRecord } from "../options.ts";
import { threadState } from "../thread-state.ts";

/** Teaches comms a class. Both ends need the same type under the same name. */
export interface ValueType<Value = unknown, Data = unknown> {
  /** Has a dot, as in `geo.Point`. Names without one are commyard's own. */
  readonly name: string;
  /** Asked about instances of classes only, never about plain objects and arrays. */
  readonly test: ((value: unknown) => value is Value) | ((value: unknown) => boolean);
  /** Gives anything that a message can hold. Large buffers in it are not copied. */
  encode(value: Value): Data;
  /** `data` comes from the peer. An error thrown here fails the call, or ends a comm that is read directly. */
  decode(data: Data): Value;
}

/** The types that a package's manifest names. The package is loaded at first need. */
export interface TypePackage {
  readonly names: readonly string[];
  load(): readonly ValueType[];
}

const NAME = /^[\w@/-]+(\.[\w@/-]+)+$/;
/** The names travel in the handshake, which holds 8 KiB. */
const MAX_NAME_BYTES = 4096;

const { registered, watchers } = threadState("types.v1", () => ({
  registered: new Map<string, ValueType>(),
  watchers: new Set<(name: string) => void>(),
}));

/** Lets every comm of this thread, open ones too, send and receive instances of a class. */
export function registerType<Value, const Data>(type: ValueType<Value, Data>): void {
  const refuse = (why: string) => new CommError("ERR_BAD_ARGUMENT", `registerType() ${why}.`);
  if (!isRecord(type)) throw refuse("takes an object with name, test, encode and decode");
  for (const member of ["test", "encode", "decode"]) {
    if (typeof type[member] !== "function") throw refuse(`needs ${member} to be a function`);
  }
  const { name } = type;
  if (typeof name !== "string" || !NAME.test(name)) {
    throw refuse('needs a name of ASCII letters and digits with a dot, such as "geo.Point"');
  }
  if (registered.get(name) === type) return;
  if (registered.has(name)) throw refuse(`already has a type named ${quote(name)}`);
  if ([...registered.keys(), name].join("  ").length > MAX_NAME_BYTES) {
    throw refuse(`takes at most ${MAX_NAME_BYTES} bytes of names. Use shorter ones`);
  }
  registered.set(name, type as ValueType);
  for (const watcher of watchers) watcher(name);
}

/** Tells `watcher` of each later registration, until the result is called. */
export function watchTypes(watcher: (name: string) => void): () => void {
  watchers.add(watcher);
  return () => watchers.delete(watcher);
}

export function typeNames(packages: readonly TypePackage[]): string[] {
  return [...new Set([...registered.keys(), ...packages.flatMap(({ names }) => names)])];
}

export function typeNamed(name: string, packages: readonly TypePackage[]): ValueType | undefined {
  const own = registered.get(name);
  if (own !== undefined) return own;
  const provider = packages.find(({ names }) => names.includes(name));
  return provider && typesOf(provider).find((type) => type.name === name);
}

/** Stands for a value of a registered type, once its `encode` has been called. */
export class EncodedValue {
  readonly type: ValueType;

  constructor(type: ValueType, data: unknown) {
    this.type = Object.create(type, { encode: { value: () => data } }) as ValueType;
  }
}

/** The first type that claims `value`: registered ones in their order, and then packages'. */
export function typeOf(value: object, packages: readonly TypePackage[]): ValueType | undefined {
  if (value instanceof EncodedValue) return value.type;
  for (const type of registered.values()) if (type.test(value)) return type;
  for (const provider of packages) {
    for (const type of typesOf(provider)) if (type.test(value)) return type;
  }
  return undefined;
}

const loaded = new WeakMap<TypePackage, readonly ValueType[]>();

/** A package that does not load must not keep other values from being sent. */
function typesOf(provider: TypePackage): readonly ValueType[] {
  try {
    if (!loaded.has(provider)) loaded.set(provider, provider.load());
  } catch (error) {
    const subject = provider.names.join(", ");
    const message = `The types ${subject} cannot be sent or received: ${messageOf(error)}`;
    warn({ code: "COMMYARD_TYPES_UNAVAILABLE", subject, message });
  }
  return loaded.get(provider) ?? [];
}
