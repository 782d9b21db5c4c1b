// Turns the options of one `connect`, `listen` or `initialize` into its settings and its protocols.
import { isScheme } from "../address/address.ts";
import type { Settings } from "../config/settings.ts";
import type { Config } from "../config/types.ts";
import { warn } from "../diagnostics.ts";
import { CommError, quote } from "../errors.ts";
import { checkOptions, type Rule, RULES } from "../options.ts";
import type { CallSettings } from "../route.ts";
import { areOfferable } from "../session/greeting.ts";
import { MAX_DELAY_MS } from "../waits.ts";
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
    overridden: settings.changedSince(base),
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

/** The protocols to try for an address, in order. Every choice of a scheme is made here. */
export function schemesFor(
  addressScheme: string | undefined,
  asked: readonly string[] | undefined,
  settings: Settings,
): readonly string[] {
  if (addressScheme !== undefined) return [addressScheme];
  if (asked !== undefined) return asked;
  return wantsTls(settings) && !settings.isSet("protocol") ? ["tls"] : settings.config.protocol;
}

export function wantsTls(settings: Settings): boolean {
  return settings.config.requireEncryption || certificateKey(settings) !== undefined;
}

/** Reads a `protocol` option. `UCX` and `ucx://` both mean `ucx`. */
export function parseProtocols(option: unknown): readonly string[] | undefined {
  if (option === undefined) return undefined;
  const names: unknown[] = Array.isArray(option) ? option : [option];
  if (names.length === 0 || !names.every((name) => typeof name === "string")) {
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      'A protocol is a name such as "tcp", or a list of names.',
    );
  }
  return names.map((name) => {
    const scheme = name.replace(/:\/\/$/, "");
    if (isScheme(scheme)) return scheme.toLowerCase();
    throw new CommError(
      "ERR_BAD_ARGUMENT",
      `${quote(name)} is not a protocol's name, such as "tcp".`,
    );
  });
}

const CERTIFICATE_KEYS = [
  "tls.ca-file",
  ...["tls", "tls.client", "tls.worker", "tls.scheduler"].flatMap((of) => [
    `${of}.cert`,
    `${of}.key`,
  ]),
];

/**
 * The first setting that holds a certificate or a key, if any asks for TLS. Dask's own do so only
 * as a complete set, since Dask passes over one that is not.
 */
export function certificateKey(settings: Settings): string | undefined {
  const { tls } = settings.config;
  const keys = CERTIFICATE_KEYS.filter((key) => settings.isSet(key));
  const [first] = keys;
  const isComplete = tls.caFile !== null && tls[tls.role].cert !== null;
  if (first === undefined || isComplete || !keys.every((key) => settings.isFromDask(key))) {
    return first;
  }
  const missing = tls.caFile === null ? "tls.ca-file" : `tls.${tls.role}.cert`;
  warn({
    code: "COMMYARD_DASK_SETTING_IGNORED",
    subject: "certificates",
    message: `${first} (from ${settings.sourceOf(first)}) does not turn TLS on, because ${missing} is not set. Set that too, or remove the setting.`,
  });
  return undefined;
}
