import { CommError } from "../errors.ts";
import { inproc } from "../inproc.ts";
import { type Application, dependenciesOf } from "./application.ts";
import { FIRST_PARTY_BACKENDS } from "./first-party.ts";
import { isRecord } from "../options.ts";
import { type ParsedManifest, parseManifest } from "./manifest.ts";
import { findPackage, importPackage, type Package } from "./packages.ts";

/** A backend that is known but has not necessarily run. */
export interface Declaration extends ParsedManifest {
  /** Names it in a message: its package and version, or how else it got here. */
  readonly label: string;
  readonly package?: string | undefined;
  readonly version?: string | undefined;
  readonly folder?: string;
  load(): Promise<unknown>;
}

const CORE = "@commyard/core";

const BUILT_IN: Declaration = {
  ...parseManifest(
    // Nothing leaves the process, so there is nothing to encrypt.
    { name: "inproc", contract: "^1.0.0", protocols: ["inproc"], encrypted: true },
    "inproc",
  ),
  label: "inproc (built in)",
  load: async () => inproc,
};

/** The backends of one registry: built in, installed in the application, or registered. */
export class Catalog {
  readonly application: Application;
  readonly #registered = new Map<string, Declaration>();
  #packages: Map<string, Package> | undefined;
  #installed: Declaration[] | undefined;

  constructor(application: Application, discover: boolean) {
    this.application = application;
    if (!discover) this.#installed = [];
  }

  get declarations(): Declaration[] {
    this.#installed ??= [...this.#relatedPackages()].flatMap(([name, found]) =>
      declarationOf(name, found),
    );
    const implicit = [BUILT_IN, ...this.#installed];
    return [
      ...implicit.filter(({ name }) => !this.#registered.has(name)),
      ...this.#registered.values(),
    ];
  }

  /** The keys that each backend declares for itself, by its name. */
  get pluginSettings(): Record<string, unknown> {
    return Object.fromEntries(this.declarations.map(({ name, settings }) => [name, settings]));
  }

  register(manifest: unknown, backend: unknown): Declaration {
    const raw = isRecord(manifest) && "commyard" in manifest ? manifest.commyard : manifest;
    const parsed = parseManifest(raw, "the backend");
    const problems = [...parsed.problems];
    if (typeof backend !== "function" && moduleIn(backend) === undefined) {
      problems.push("the second argument must have an initialize function, or load what has one");
    }
    if (this.#registered.has(parsed.name)) {
      problems.push("a backend of that name is already registered; choose another name");
    }
    if (problems.length > 0) {
      throw new CommError(
        "ERR_BAD_ARGUMENT",
        `Cannot register ${parsed.name}: ${problems.join("; ")}.`,
      );
    }
    const declaration = {
      ...parsed,
      label: `${parsed.name} (registered in code)`,
      load: async () => (moduleIn(backend) ? backend : (backend as () => unknown)()),
    };
    this.#registered.set(parsed.name, declaration);
    return declaration;
  }

  /** Imports a package as the application would. Gives nothing only if it is absent. */
  async importPackage(name: string): Promise<unknown> {
    const found = this.#relatedPackages().get(name) ?? this.#findFromAnchors(name);
    return found && importPackage(found);
  }

  #findFromAnchors(name: string): Package | undefined {
    return this.application.anchors.map(({ folder }) => findPackage(name, folder)).find(Boolean);
  }

  /**
   * The application's dependencies, and in turn those of each one that builds on core. No other
   * package can hold a backend, so the rest of the tree is never read.
   */
  #relatedPackages(): Map<string, Package> {
    if (this.#packages !== undefined) return this.#packages;
    const packages = new Map<string, Package>();
    const add = (name: string, from: string) => {
      const found = name === CORE || packages.has(name) ? undefined : findPackage(name, from);
      if (found !== undefined) packages.set(name, found);
    };
    for (const [index, anchor] of this.application.anchors.entries()) {
      // A plugin's own tests and examples run inside its package.
      if (typeof anchor.json.name === "string" && "commyard" in anchor.json) {
        if (!packages.has(anchor.json.name)) packages.set(anchor.json.name, anchor);
      }
      for (const name of dependenciesOf(anchor, index === 0)) add(name, anchor.folder);
      // These may be installed without being declared: by --no-save, or at a monorepo's root.
      if (index === 0) for (const known of FIRST_PARTY_BACKENDS) add(known.package, anchor.folder);
    }
    // The loop also visits what it adds.
    for (const found of packages.values()) {
      const names = dependenciesOf(found, false);
      if (!names.some((name) => name.startsWith("@commyard/"))) continue;
      for (const name of names) add(name, found.folder);
    }
    return (this.#packages = packages);
  }
}

/** Finds `initialize` on a module or, for CommonJS and default exports, one level down. */
export function moduleIn(exported: unknown): object | undefined {
  const inner = (exported as { default?: unknown } | null | undefined)?.default;
  return [exported, inner].find(
    (candidate): candidate is object =>
      typeof (candidate as { initialize?: unknown } | null | undefined)?.initialize === "function",
  );
}

function declarationOf(installedAs: string, found: Package): Declaration[] {
  const { json, folder, problem } = found;
  const name = typeof json.name === "string" ? json.name : installedAs;
  const known = FIRST_PARTY_BACKENDS.find((backend) => backend.package === name);
  if (json.commyard === undefined && known === undefined && problem === undefined) return [];

  let parsed = parseManifest(json.commyard, known?.name ?? name);
  if (problem !== undefined) parsed = { ...parsed, problems: [problem] };
  if (known !== undefined && parsed.protocols.size === 0) {
    // A damaged install must not pass for an absent one, nor lose to a backend it might outrank.
    const claim = { protocols: known.protocols, priority: Number.MAX_SAFE_INTEGER };
    parsed = { ...parsed, protocols: parseManifest(claim, name).protocols };
  }
  const version = typeof json.version === "string" ? json.version : undefined;
  const label = version === undefined ? name : `${name}@${version}`;
  return [{ ...parsed, label, package: name, version, folder, load: () => importPackage(found) }];
}
