import type { Config, Settings } from "../config/index.ts";
import { checkOptions, type Rule, RULES } from "../options.ts";
import type { CallSettings } from "../route.ts";
import { areOfferable } from "../session/greeting.ts";
import { MAX_DELAY_MS } from "../waits.ts";
import { changedKeys } from "./setting-keys.ts";
import type { ConnectOptions, ListenOptions } from "./types.ts";

const FEATURES: Rule = [
  'an object of up to 2 KiB of JSON values, with no name that starts with "core."',
  areOfferable,
];
const INITIALIZE = { protocol: RULES.checkedLater, config: RULES.object, signal: RULES.signal };
const CALL = { ...INITIALIZE, handshakeTimeoutMs: RULES.duration, features: FEATURES };

const OPTIONS = {
  createRegistry: {
    root: RULES.text,
    config: RULES.object,
    discover: RULES.flag,
    env: RULES.object,
  },
  initialize: INITIALIZE,
  connect: { ...CALL, timeoutMs: RULES.duration },
  listen: {
    ...CALL,
    interface: RULES.checkedLater,
    portRange: RULES.checkedLater,
    contactAddress: RULES.text,
    peerAddress: RULES.text,
    onError: RULES.function,
  },
} satisfies Record<string, Record<string, Rule>>;

export function checkCallOptions(operation: keyof typeof OPTIONS, options: unknown): void {
  checkOptions(`${operation}()`, options, OPTIONS[operation]);
}

/** A backend's request has only the call's `config`, and auto:// needs the rest. */
export const callsByConfig = new WeakMap<Config, CallSettings>();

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
  const call = {
    settings,
    config: {
      ...settings.config,
      tls: tlsFor(settings),
      timeouts: { ...timeouts, connect, handshake },
    },
    overridden: changedKeys(base, settings),
  };
  callsByConfig.set(call.config, call);
  return call;
}

/** Dask never checks host names, so its certificates often name roles in their place. */
function tlsFor(settings: Settings): Config["tls"] {
  const { tls } = settings.config;
  const followsDask = tls.verifyHostname === null && settings.isFromDask("tls.ca-file");
  return followsDask ? { ...tls, verifyHostname: false } : tls;
}
