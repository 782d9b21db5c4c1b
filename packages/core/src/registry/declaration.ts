import { CommError } from "../errors.ts";
import { isRecord } from "../options.ts";
import type { Found, Reach } from "./discovery.ts";
import { FIRST_PARTY_BACKENDS } from "./first-party.ts";
import { type BackendManifest, type ParsedManifest, parseManifest } from "./manifest.ts";
import { importPackage, requirePackage } from "./packages.ts";

/** A package's manifest, and how to load its module. */
export interface Declaration extends ParsedManifest {
  /** Names it in a message: its package and version, or how else it got here. */
  readonly label: string;
  readonly reach: Reach;
  readonly package?: string | undefined;
  readonly version?: string | undefined;
  readonly folder?: string;
  load(): Promise<unknown>;
  /** For value types, which are needed in the middle of a message. */
  loadNow(): unknown;
}

/** One export of a module or, for CommonJS and default exports, of the object one level down. */
export function exportOf(module: unknown, name: string): unknown {
  return (ownerOf(module, name) as Record<string, unknown> | undefined)?.[name];
}

export function ownerOf(module: unknown, name: string): object | undefined {
  const inner = (module as { default?: unknown } | null | undefined)?.default;
  return [module, inner].find(
    (candidate): candidate is object =>
      (candidate as Record<string, unknown> | null | undefined)?.[name] !== undefined,
  );
}

function initializes(module: unknown): boolean {
  return typeof exportOf(module, "initialize") === "function";
}

/** For `register`. `source` is the module, or a function that loads it. */
export function declareInCode(manifest: unknown, source: unknown, taken: string[]): Declaration {
  const whole = isRecord(manifest) && "commyard" in manifest ? manifest : undefined;
  const fallbackName = typeof whole?.name === "string" ? whole.name : "the backend";
  const parsed = parseManifest(whole ? whole.commyard : manifest, fallbackName);
  const isLoader = typeof source === "function" && !initializes(source);
  const problems = [...parsed.problems];
  if (parsed.isBackend && !isLoader && !initializes(source)) {
    problems.push("the second argument must have an initialize function, or load what has one");
  }
  if (parsed.types.length > 0 && !Array.isArray(exportOf(source, "types"))) {
    problems.push("it declares value types, so the second argument must be a module with `types`");
  }
  if (taken.includes(parsed.name)) {
    problems.push("a backend of that name is already registered; choose another name");
  }
  if (problems.length > 0) {
    const message = `Cannot register ${parsed.name}: ${problems.join("; ")}.`;
    throw new CommError("ERR_BAD_ARGUMENT", message);
  }
  return {
    ...parsed,
    label: `${parsed.name} (registered in code)`,
    reach: "asked",
    load: async () => (isLoader ? (source as () => unknown)() : source),
    loadNow: () => source,
  };
}

export function declareBuiltIn(manifest: BackendManifest, source: unknown): Declaration {
  return { ...declareInCode(manifest, source, []), label: `${manifest.name} (built in)` };
}

/** Gives nothing for a package that has no manifest. */
export function declareInstalled(found: Found): Declaration | undefined {
  const { json, folder, problem, installedAs, reach } = found;
  const name = typeof json.name === "string" ? json.name : installedAs;
  const known = FIRST_PARTY_BACKENDS.find((backend) => backend.package === name);
  const mayBeDamaged = known !== undefined || (problem !== undefined && reach !== "deep");
  if (json.commyard === undefined && !mayBeDamaged) return undefined;

  let parsed = parseManifest(json.commyard, known?.name ?? name);
  if (problem !== undefined) parsed = { ...parsed, problems: [problem] };
  if (known !== undefined && parsed.protocols.size === 0) {
    // A damaged install wins its protocols, so that it is reported and not passed over in silence.
    const claim = { protocols: known.protocols, priority: Number.MAX_SAFE_INTEGER };
    parsed = { ...parsed, protocols: parseManifest(claim, name).protocols };
  }
  const version = typeof json.version === "string" ? json.version : undefined;
  return {
    ...parsed,
    label: version === undefined ? name : `${name}@${version}`,
    reach,
    package: name,
    version,
    folder,
    load: () => importPackage(found),
    loadNow: () => requirePackage(found),
  };
}
