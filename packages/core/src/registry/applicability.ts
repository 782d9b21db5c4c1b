import type { Settings } from "../config/index.ts";
import { isWithin } from "../config/schema.ts";
import { warn } from "../diagnostics.ts";
import { CommError } from "../errors.ts";
import type { Declaration } from "./declaration.ts";
import { FIRST_PARTY_SECTIONS, isBuiltInScheme } from "./first-party.ts";
import type { ProtocolTerms } from "./manifest.ts";
import { certificateKey } from "./scheme.ts";

/** What core itself reads once for a registry, in the form of a manifest's `config`. */
export const GPU_SETTINGS = { cuda: "initialize" } as const;
export const REGISTRY_WIDE: ProtocolTerms["config"] = {
  ...GPU_SETTINGS,
  "plugin-path": "initialize",
};

export interface ProtocolUse {
  readonly settings: Settings;
  /** The keys that this one call overrides. */
  readonly overridden: readonly string[];
  /** Every protocol that the call may come to use. */
  readonly schemes: readonly string[];
  /** Whether the addresses name the protocols, so that configuration had no say. */
  readonly explicit: boolean;
  /** Protocols that the registry already uses. */
  readonly alsoInUse: Iterable<string>;
}

/**
 * Finds settings that belong to protocols other than those about to be used: a switch that is on,
 * a certificate, or anything given with the call. That is an error, unless the address chose the
 * protocol and the setting may be there for the process's other comms, or it is one of Dask's
 * switches, which Dask leaves unused too, or its backend is not installed.
 */
export function checkSettingsApply(use: ProtocolUse, declarations: readonly Declaration[]): void {
  const { settings, overridden, schemes, explicit } = use;
  const certificate = certificateKey(settings);
  // The configuration has already weighed the switches against a `protocol` setting.
  const switches = settings.isSet("protocol") ? [] : settings.switchesOn();
  const isUnread = (key: string) => unusedSections(declarations).some((it) => isWithin(key, it));

  for (const key of new Set([...overridden, ...switches, ...(certificate ? [certificate] : [])])) {
    const readers = protocolsReading(key, declarations);
    if (readers.length === 0 || schemes.some((scheme) => readers.includes(scheme))) continue;

    const conflict =
      `${key} (from ${settings.sourceOf(key)}) applies only to ${listSchemes(readers)}, ` +
      `but the protocol is ${listSchemes(schemes)}. Use one of those, or remove the setting.`;
    const isTolerated =
      explicit || (key !== certificate && (settings.isFromDask(key) || isUnread(key)));
    if (!isTolerated || overridden.includes(key)) throw new CommError("ERR_BAD_CONFIG", conflict);

    const others = [...settings.config.protocol, ...use.alsoInUse];
    const usedElsewhere = key !== certificate && others.some((other) => readers.includes(other));
    if (usedElsewhere || schemes.every((scheme) => scheme === "inproc")) continue;
    warn({ code: "COMMYARD_SETTING_UNUSED", subject: readers.join(), message: conflict });
  }
}

/** A pin for a misspelt protocol would otherwise never come up. */
export function checkPinsApply(settings: Settings, declarations: readonly Declaration[]): void {
  for (const protocol of Object.keys(settings.config.backends)) {
    if (declarations.some(({ protocols }) => protocols.has(protocol))) continue;
    if (isBuiltInScheme(protocol)) continue;
    const key = `backends.${protocol}`;
    warn({
      code: "COMMYARD_SETTING_UNUSED",
      subject: key,
      message: `${key} (from ${settings.sourceOf(key)}) has no effect: no backend serves ${protocol}://. Check the spelling.`,
    });
  }
}

/** The built-in sections that none of these backends reads. */
export function unusedSections(declarations: readonly Declaration[]): string[] {
  const terms = declarations.flatMap(({ protocols }) => [...protocols.values()]);
  return Object.keys(FIRST_PARTY_SECTIONS).filter(
    (section) => !terms.some(({ config }) => section in config),
  );
}

/** The first of `keys` that is read only by an initializer. */
export function keyReadOnce(
  keys: readonly string[],
  readAt: ProtocolTerms["config"],
): string | undefined {
  const longestFirst = Object.entries(readAt).sort(([a], [b]) => b.length - a.length);
  return keys.find(
    (key) => longestFirst.find(([section]) => isWithin(key, section))?.[1] === "initialize",
  );
}

/** None for a key that all protocols share: a manifest cannot take that away from the others. */
function protocolsReading(key: string, declarations: readonly Declaration[]): string[] {
  const known = Object.entries(FIRST_PARTY_SECTIONS).find(([section]) => isWithin(key, section));
  if (known === undefined && !isWithin(key, "plugins")) return [];
  const declared = declarations
    .flatMap(({ protocols }) => [...protocols])
    .filter(([, terms]) => Object.keys(terms.config).some((section) => isWithin(key, section)))
    .map(([scheme]) => scheme);
  return [...new Set([...declared, ...(known?.[1] ?? [])])].sort();
}

function listSchemes(schemes: readonly string[]): string {
  return schemes.map((scheme) => `${scheme}://`).join(" or ");
}
