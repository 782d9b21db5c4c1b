import { isScheme } from "../address/address.ts";
import { type PluginSettings, schemaWith } from "../config/plugins.ts";
import { messageOf, quote } from "../errors.ts";
import { isRecord, type Rule, RULES } from "../options.ts";

/** What any package may contribute under `"commyard"` in its package.json, with a backend or without. */
export interface PackageManifest {
  readonly name?: string;
  /** The keys of its own config section, `plugins.NAME`. */
  readonly settings?: PluginSettings;
  /** The names of the value types that its main module exports as `types`. */
  readonly types?: readonly string[];
  /** The kind of memory for which its main module exports a `provider`. */
  readonly memory?: "cuda";
  /** Names for the `require` setting, each with the transports that satisfy it. `*` is a wildcard. */
  readonly transports?: Readonly<Record<string, readonly string[]>>;
}

/** What a backend declares, in its package.json under `"commyard"` or to `register`. */
export interface BackendManifest extends PackageManifest, ProtocolManifest {
  readonly name: string;
  /** The semver range of the backend contract that it was written for. */
  readonly contract: string;
  /** Schemes. A field given for one of them wins over the same field beside `name`. */
  readonly protocols: readonly string[] | Readonly<Record<string, ProtocolManifest>>;
  /** What `commyard doctor` advises when this backend's self-test fails. */
  readonly troubleshooting?: string;
}

export interface ProtocolManifest {
  /** Of the backends that serve a protocol, the highest wins. The default is 0. */
  readonly priority?: number;
  /**
   * With `host-port` core resolves hosts, interfaces and ports. The default is `opaque`. `path` is
   * as `opaque`, but core refuses a location that looks like a host and a port.
   */
  readonly addressing?: "host-port" | "opaque" | "path";
  /** Every transport that its links can start on, so that `listen` can check `require`. */
  readonly runsOn?: readonly string[];
  /** Whether it satisfies `require-encryption`. */
  readonly encrypted?: boolean;
  /** Offers it to `auto://`. */
  readonly auto?: {
    /** The highest is tried first. `tcp` has 0. */
    readonly rank: number;
    /** It reaches only peers on the same host. */
    readonly sameHost?: boolean;
    /** It is tried only where the backend's `describe().transports` has one of these, or of these families. */
    readonly transports?: readonly string[];
  };
  /** A warning for those who use it. */
  readonly deprecation?: { readonly code: string; readonly message: string };
  /**
   * The settings that are its own, by section or key, and when it reads each. The longest match
   * counts. A list means `initialize`, and one call cannot override those.
   */
  readonly config?: readonly string[] | Readonly<Record<string, "initialize" | "request">>;
}

/** One protocol of a manifest, with the defaults filled in. */
export interface ProtocolTerms extends ProtocolManifest {
  readonly priority: number;
  readonly addressing: NonNullable<ProtocolManifest["addressing"]>;
  readonly encrypted: boolean;
  readonly config: Readonly<Record<string, "initialize" | "request">>;
}

export interface ParsedManifest {
  readonly name: string;
  readonly contract: string | undefined;
  readonly protocols: ReadonlyMap<string, ProtocolTerms>;
  readonly settings?: PluginSettings | undefined;
  readonly troubleshooting?: string | undefined;
  readonly types: readonly string[];
  readonly memory?: PackageManifest["memory"] | undefined;
  readonly transports: NonNullable<PackageManifest["transports"]>;
  /** False for a package that contributes only other things. */
  readonly isBackend: boolean;
  /** What is wrong with it. The other fields then hold what could still be read. */
  readonly problems: readonly string[];
}

type Rules = Record<string, Rule>;

const PROTOCOL_RULES: Rules = {
  priority: ["a number", Number.isFinite],
  addressing: [
    '"host-port", "opaque" or "path"',
    (value) => value === "host-port" || value === "opaque" || value === "path",
  ],
  runsOn: ["a list of transports", isTextList],
  encrypted: RULES.flag,
  auto: [
    'an object with a number "rank" and, if wanted, "sameHost" and a list of "transports"',
    (value) => {
      const { rank, sameHost = false, transports = [], ...unknown } = isRecord(value) ? value : {};
      const isWhole = Number.isFinite(rank) && typeof sameHost === "boolean";
      return isWhole && isTextList(transports) && Object.keys(unknown).length === 0;
    },
  ],
  deprecation: [
    'an object with a "code" and a "message"',
    (value) => isRecord(value) && isText(value.code) && isText(value.message),
  ],
  config: [
    'a list of config sections, or a map from each to "initialize" or "request"',
    (value) =>
      isTextList(value) ||
      (isRecord(value) &&
        Object.values(value).every((when) => when === "initialize" || when === "request")),
  ],
};

const BACKEND_RULES: Rules = {
  name: [
    'a name of letters, digits, ".", "_" and "-"',
    (value) => isText(value) && /^[\w.-]+$/.test(value),
  ],
  contract: ['a semver range such as "^1.0.0"', isText],
  protocols: [
    "a list of one or more schemes, or a map from each to its terms",
    (value) => typeof value === "object" && value !== null && Object.keys(value).length > 0,
  ],
  settings: ["an object of keys", isRecord],
  troubleshooting: ["text", isText],
  types: ["a list of the names of value types", isTextList],
  memory: ['"cuda"', (value) => value === "cuda"],
  transports: [
    "a map from each family's name to a list of transports",
    (value) => isRecord(value) && Object.values(value).every(isTextList),
  ],
  ...PROTOCOL_RULES,
};

/** Never throws: a broken backend must still be known for the protocols that it claims. */
export function parseManifest(raw: unknown, fallbackName: string): ParsedManifest {
  const problems: string[] = [];
  const manifest = validFields<BackendManifest>(raw, BACKEND_RULES, "the manifest", problems);
  const isBackend =
    !isRecord(raw) ||
    "protocols" in raw ||
    !["types", "memory", "transports"].some((field) => field in raw);
  for (const field of isBackend ? ["name", "contract", "protocols"] : []) {
    if (isRecord(raw) && raw[field] === undefined) problems.push(`"${field}" is missing`);
  }

  const { name = fallbackName, contract, troubleshooting, memory } = manifest;
  const { types = [], transports = {} } = manifest;
  let { settings } = manifest;
  try {
    schemaWith({ [name]: settings });
  } catch (error) {
    problems.push(messageOf(error));
    settings = undefined;
  }
  const ownSection = settings && { [`plugins.${name}`]: "initialize" as const };

  const listed = manifest.protocols ?? [];
  const entries: [unknown, unknown][] = Array.isArray(listed)
    ? listed.map((scheme) => [scheme, {}])
    : Object.entries(listed);
  const shared = validFields<ProtocolManifest>(manifest, PROTOCOL_RULES, "", []);
  const protocols = new Map<string, ProtocolTerms>();
  for (const [scheme, own] of entries) {
    if (typeof scheme !== "string" || !isScheme(scheme)) {
      problems.push(`${quote(String(scheme))} is not a scheme; write it as "tcp", without "://"`);
      continue;
    }
    const terms = validFields<ProtocolManifest>(
      own,
      PROTOCOL_RULES,
      `protocol "${scheme}"`,
      problems,
    );
    protocols.set(scheme.toLowerCase(), withDefaults({ ...shared, ...terms }, ownSection));
  }

  const contributed = { protocols, settings, types, memory, transports };
  return { name, contract, troubleshooting, isBackend, problems, ...contributed };
}

function withDefaults(
  { config = {}, ...terms }: ProtocolManifest,
  ownSection?: ProtocolTerms["config"],
): ProtocolTerms {
  const readAt = isTextList(config)
    ? Object.fromEntries(config.map((section) => [section, "initialize" as const]))
    : config;
  const defaults = { priority: 0, addressing: "opaque", encrypted: false } as const;
  return { ...defaults, ...terms, config: { ...ownSection, ...readAt } };
}

function validFields<Shape>(
  raw: unknown,
  rules: Rules,
  where: string,
  problems: string[],
): Partial<Shape> {
  if (!isRecord(raw)) {
    problems.push(`${where} must be an object`);
    return {};
  }
  const valid = Object.entries(raw).filter(([field, value]) => {
    const rule = Object.hasOwn(rules, field) ? rules[field] : undefined;
    if (value === undefined) return false;
    if (rule?.[1](value)) return true;
    problems.push(
      rule === undefined
        ? `${where} has the unknown field ${quote(field)} (known: ${Object.keys(rules).join(", ")})`
        : `"${field}" of ${where} must be ${rule[0]}`,
    );
    return false;
  });
  return Object.fromEntries(valid) as Partial<Shape>;
}

function isText(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "";
}

function isTextList(value: unknown): value is readonly string[] {
  return Array.isArray(value) && value.every(isText);
}
