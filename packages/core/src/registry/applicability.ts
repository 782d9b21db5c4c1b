// Refuses, or warns of, settings that cannot apply to the protocol of a call.
import { isWithin } from "../config/schema.ts";
import type { Settings } from "../config/settings.ts";
import { warn } from "../diagnostics.ts";
import { CommError, quote } from "../errors.ts";
import { certificateKey } from "./call-options.ts";
import type { CallSettings } from "../route.ts";
import { autoChoices } from "./built-in.ts";
import type { Catalog } from "./catalog.ts";
import type { Choice } from "./resolver.ts";
import type { Declaration } from "./declaration.ts";
import { FIRST_PARTY_SECTIONS, isBuiltInScheme } from "./first-party.ts";
import type { ProtocolTerms } from "./manifest.ts";

/** What core itself reads once for a registry, in the form of a manifest's `config`. */
export const GPU_SETTINGS = { cuda: "initialize" } as const;
const REGISTRY_WIDE = { ...GPU_SETTINGS, "plugin-path": "initialize" } as const;

const HOST_AND_PORT = /^(?:[\w.-]*|\[[^\]/]*\]):\d+$|^(?:localhost|\d+(?:\.\d+){3})$/;

interface ProtocolUse {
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
 * Refuses a switch, a certificate or a call's own setting that only other protocols read. The first
 * two only get a warning if the address chose the protocol, since other comms may need them. So does
 * a switch whose backend is not installed, or one from Dask, which would leave it unused too.
 */
export function checkSettingsApply(use: ProtocolUse, catalog: Catalog): void {
  const { settings, overridden, explicit } = use;
  const schemes = withAutoChoices(use, catalog);
  const { declarations } = catalog;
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
  checkPinsApply(settings, declarations);
}

/** With auto://, the settings of each protocol that it may choose apply too. */
function withAutoChoices({ schemes, settings }: ProtocolUse, catalog: Catalog): readonly string[] {
  if (!schemes.includes("auto")) return schemes;
  const { volunteers, meetingScheme } = autoChoices(catalog, settings);
  return [...new Set([...schemes, meetingScheme, ...volunteers.keys()])];
}

/** A pin for a misspelt protocol would otherwise never come up. */
function checkPinsApply(settings: Settings, declarations: readonly Declaration[]): void {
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

/** Throws if the backend that was chosen cannot serve this location under the call's settings. */
export function checkChoice(
  { terms, resolution }: Choice,
  location: string,
  { settings, overridden }: Pick<CallSettings, "settings" | "overridden">,
): void {
  const cannotUse = `Cannot use ${resolution.protocol}://`;
  // A socket file named `127.0.0.1:8786` would listen where no peer dials.
  if (terms.addressing === "path" && HOST_AND_PORT.test(location)) {
    throw new CommError(
      "ERR_BAD_ADDRESS",
      `${cannotUse}: it takes a path, and ${quote(location)} is a host or a port. ` +
        "Use auto://, which meets at a port and then moves to shared memory, or start the path with ./",
    );
  }
  if (!terms.encrypted && settings.config.requireEncryption) {
    throw new CommError(
      "ERR_ENCRYPTION_REQUIRED",
      `${cannotUse}: it is not encrypted, and require-encryption is on ` +
        `(from ${settings.sourceOf("require-encryption")}). Use an encrypted protocol such as tls://.`,
    );
  }
  settings.checkUsable(Object.keys(terms.config));
  const key = keyReadOnce(overridden, { ...terms.config, ...REGISTRY_WIDE });
  if (key !== undefined) {
    throw new CommError(
      "ERR_BAD_CONFIG",
      `${key} cannot be set for one call: it is read once, when the backend starts. ` +
        "Give it to initialize() or createRegistry().",
    );
  }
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

/** Gives none for a key that all protocols share, whatever a manifest says. */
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
