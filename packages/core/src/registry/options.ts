import type { Settings } from "../config/index.ts";
import type { Config } from "../config/types.ts";
import { CommError, quote } from "../errors.ts";
import { isRecord } from "./manifest.ts";
import { changedKeys } from "./setting-keys.ts";
import type { ConnectOptions, ListenOptions } from "./types.ts";

type Rule = readonly [expected: string, accepts: (value: unknown) => boolean];

const TEXT: Rule = ["a string", (value) => typeof value === "string"];
const OBJECT: Rule = ["an object", isRecord];
const DURATION: Rule = [
  "a number of milliseconds above 0",
  (value) => typeof value === "number" && value > 0,
];
const CHECKED_LATER: Rule = ["", () => true];

const INITIALIZE = {
  protocol: CHECKED_LATER,
  config: OBJECT,
  signal: ["an AbortSignal", (value) => isRecord(value) && typeof value.aborted === "boolean"],
} satisfies Record<string, Rule>;

const RULES = {
  createRegistry: {
    root: TEXT,
    config: OBJECT,
    discover: ["true or false", (value) => typeof value === "boolean"],
    env: OBJECT,
  },
  initialize: INITIALIZE,
  connect: { ...INITIALIZE, timeoutMs: DURATION, handshakeTimeoutMs: DURATION },
  listen: {
    ...INITIALIZE,
    handshakeTimeoutMs: DURATION,
    interface: CHECKED_LATER,
    portRange: CHECKED_LATER,
    contactAddress: TEXT,
    peerAddress: TEXT,
    onError: ["a function", (value) => typeof value === "function"],
  },
} satisfies Record<string, Record<string, Rule>>;

/** Node's timers fire at once for any longer delay. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** Refuses unknown options: a misspelt one would otherwise do nothing. */
export function checkOptions(operation: keyof typeof RULES, options: unknown): void {
  const refuse = (why: string) => new CommError("ERR_BAD_ARGUMENT", `${operation}() ${why}.`);
  if (!isRecord(options)) throw refuse("takes its options as an object");
  const rules = new Map<string, Rule>(Object.entries(RULES[operation]));
  for (const [name, value] of Object.entries(options)) {
    const rule = rules.get(name);
    if (rule === undefined) {
      const known = [...rules.keys()].join(", ");
      throw refuse(`has no option ${quote(name)}. It takes ${known}; settings go inside config`);
    }
    if (value !== undefined && !rule[1](value)) throw refuse(`needs ${name} to be ${rule[0]}`);
  }
}

/** The settings of one `connect` or `listen`. */
export interface CallSettings {
  readonly settings: Settings;
  /** `settings.config`, with the call's deadlines. */
  readonly config: Config;
  /** The keys whose values differ from the registry's. */
  readonly overridden: readonly string[];
}

export function settingsForCall(
  base: Settings,
  options: ConnectOptions & ListenOptions,
): CallSettings {
  const { interface: choices, portRange, contactAddress } = options;
  const shorthands = Object.entries({ interface: choices, portRange, contactAddress }).filter(
    ([, value]) => value !== undefined,
  );
  let settings = base.with(options.config);
  if (shorthands.length > 0) settings = settings.with(Object.fromEntries(shorthands));

  const { timeouts } = settings.config;
  const connect = Math.min(options.timeoutMs ?? timeouts.connect, MAX_DELAY_MS);
  const handshake = Math.min(options.handshakeTimeoutMs ?? timeouts.handshake, MAX_DELAY_MS);
  return {
    settings,
    config: { ...settings.config, timeouts: { ...timeouts, connect, handshake } },
    overridden: changedKeys(base, settings),
  };
}
