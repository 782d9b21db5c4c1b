import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { PluginsWanted } from "../config/load.ts";
import { isWithin, kebabCase } from "../config/schema.ts";
import type { Config } from "../config/types.ts";
import type { LinkMemory } from "../contract.ts";
import type { CudaProvider, ProviderSource } from "../device/provider.ts";
import { warn } from "../diagnostics.ts";
import { quote } from "../errors.ts";
import type { RecyclerLoader } from "../memory/recycler.ts";
import type { Application } from "./application.ts";
import { Contributions } from "./contributions.ts";
import { type Declaration, declareInCode, declareInstalled, exportOf } from "./declaration.ts";
import { allPackages, type Found, nearbyPackages, packagesAt } from "./discovery.ts";
import {
  CUDA_PACKAGE,
  FIRST_PARTY_BACKENDS,
  type FirstPartyBackend,
  SHM_PACKAGE,
} from "./first-party.ts";
import { installAdvice } from "./install-advice.ts";
import { offered } from "./offered.ts";
import { findPackage, importPackage, type Package } from "./packages.ts";

/** The packages of one registry: built in, installed, on the plugin path, or registered. It only grows. */
export class Catalog {
  readonly application: Application;
  readonly #discovers: boolean;
  readonly #onNewSettings: () => void;
  readonly #builtIn: readonly Declaration[];
  readonly #registered = new Map<string, Declaration>();
  /** By package name. Of two copies, the one that was found first counts. */
  readonly #installed = new Map<string, Declaration>();
  readonly #pluginPath = new Set<string>();
  #nearby: readonly Found[] | undefined;
  #hasSearchedAll = false;
  #contributions: Contributions | undefined;

  constructor(
    application: Application,
    builtIn: readonly Declaration[],
    discovers: boolean,
    onNewSettings: () => void,
  ) {
    this.application = application;
    this.#builtIn = builtIn;
    this.#discovers = discovers;
    this.#onNewSettings = onNewSettings;
  }

  get contributions(): Contributions {
    this.#readNearby();
    if (this.#contributions !== undefined) return this.#contributions;
    const packages = new Map(this.#installed);
    for (const [name, declaration] of this.#discovers ? offered : []) {
      if (!packages.has(name)) packages.set(name, declaration);
    }
    return (this.#contributions = new Contributions([
      ...[...this.#builtIn, ...packages.values()].filter(({ name }) => !this.#registered.has(name)),
      ...this.#registered.values(),
    ]));
  }

  /** The backends that are known so far. */
  get declarations(): Declaration[] {
    return this.contributions.all("backend");
  }

  /** The keys that each package declares, by the name in its manifest. */
  get pluginSettings(): Record<string, unknown> {
    return Object.fromEntries(this.contributions.all("settings").reverse());
  }

  /** Where packages are looked for, as a sentence for an error. */
  get placesSearched(): string {
    if (!this.#discovers) return "Discovery is off, so only registered backends count.";
    const { anchors, tool, installations } = this.application;
    const owners = [...anchors, ...(tool ? [tool] : [])].map(({ folder }) => folder);
    const folders = [...new Set([...owners, ...installations])].join(", ");
    const path = [...this.#pluginPath].join(", ") || "not set";
    return `Looked in the dependencies of ${folders}, and in plugin-path (${path}).`;
  }

  /** commyard's own backends that are not there. A library's package of the same name does not count. */
  get absentBackends(): FirstPartyBackend[] {
    const present = this.declarations.filter(({ reach }) => reach === "asked");
    return FIRST_PARTY_BACKENDS.filter(({ name }) => !present.some((one) => one.name === name));
  }

  /** How to install one of commyard's own packages in this application, as a sentence. */
  installAdvice(name: string): string {
    return installAdvice(name, this.application);
  }

  register(manifest: unknown, source: unknown): Declaration {
    const declaration = declareInCode(manifest, source, [...this.#registered.keys()]);
    this.#registered.set(declaration.name, declaration);
    this.#noteNew(declaration);
    return declaration;
  }

  /** Reads the whole dependency graph, once. Most programs never need that. */
  searchAll(): void {
    if (this.#hasSearchedAll || !this.#discovers) return;
    this.#hasSearchedAll = true;
    this.#add(allPackages(this.application));
  }

  /** Finds what settings refer to: the plugin path, and the owners of keys under `plugins`. */
  provide({ path, pathSource, keys }: PluginsWanted): void {
    for (const folder of path.map((entry) => resolve(entry))) {
      if (!this.#pluginPath.has(folder)) this.#addFolder(folder, pathSource);
    }
    // A site's file may have keys for one of commyard's own backends that this program lacks.
    const names = [
      ...Object.keys(this.pluginSettings),
      ...FIRST_PARTY_BACKENDS.map(({ name }) => name),
    ];
    const sections = names.map((name) => `plugins.${kebabCase(name)}`);
    if (keys.some((key) => !sections.some((section) => isWithin(key, section)))) this.searchAll();
  }

  /** The provider of GPU memory. With discovery off, that is still commyard's own package. */
  gpuMemory(): ProviderSource {
    const providers = this.contributions.all("memoryProvider");
    const own = providers.length === 0 ? this.#find(CUDA_PACKAGE) : undefined;
    const chosen =
      providers.findLast(({ folder }) => folder === undefined) ??
      providers.find(({ reach }) => reach === "asked") ??
      providers[0] ??
      (own && declareInstalled({ ...own, installedAs: CUDA_PACKAGE, reach: "asked" }));
    return {
      isInstalled: chosen !== undefined,
      load: async () => {
        if (chosen === undefined && !this.#hasSearchedAll && this.#discovers) {
          this.searchAll();
          return this.gpuMemory().load();
        }
        if (chosen === undefined) {
          throw new Error(`${CUDA_PACKAGE} is not installed. ${this.installAdvice(CUDA_PACKAGE)}`);
        }
        const provider = exportOf(await chosen.load(), "provider");
        if (provider !== undefined) return provider as CudaProvider;
        throw new Error(`${chosen.label} exports no provider. Reinstall it.`);
      },
    };
  }

  /** Core has no native code, so the buffers of every transport are recycled by shm's addon. */
  recyclerLoader(config: Config): RecyclerLoader | undefined {
    const shm = this.declarations.find((declaration) => declaration.package === SHM_PACKAGE);
    if (shm === undefined) return undefined;
    type Open = (capacity: number, config: Config) => LinkMemory | undefined;
    return async (capacity) =>
      (exportOf(await shm.load(), "privateMemory") as Open)(capacity, config);
  }

  /** Imports a package as the application would. Gives nothing only if it is absent. */
  async importPackage(name: string): Promise<unknown> {
    const found = this.#find(name);
    return found && importPackage(found);
  }

  #find(name: string): Package | undefined {
    const { anchors, tool, lookUpFrom } = this.application;
    const folders = [...anchors, ...(tool ? [tool] : [])].map(({ folder }) => folder);
    return (
      this.#readNearby().find(({ installedAs }) => installedAs === name) ??
      [...folders, ...lookUpFrom].map((folder) => findPackage(name, folder)).find(Boolean)
    );
  }

  #readNearby(): readonly Found[] {
    if (this.#nearby === undefined) {
      this.#nearby = this.#discovers ? nearbyPackages(this.application) : [];
      this.#add(this.#nearby);
    }
    return this.#nearby;
  }

  #addFolder(folder: string, source: string): void {
    this.#pluginPath.add(folder);
    const packages = this.#discovers ? packagesAt(folder) : [];
    this.#add(packages);
    if (packages.some(({ json }) => "commyard" in json)) return;
    let why = 'no package there has a "commyard" manifest. Install one there';
    if (!existsSync(folder)) why = "there is no such folder. Correct the path";
    if (!this.#discovers) why = "this registry's discovery is off. Register the backends";
    warn({
      code: "COMMYARD_SETTING_UNUSED",
      subject: `plugin-path ${folder}`,
      message: `${quote(folder)} in plugin-path (from ${source}) has no effect: ${why}, or remove the entry.`,
    });
  }

  #add(packages: readonly Found[]): void {
    this.#readNearby();
    for (const declaration of packages.flatMap((found) => declareInstalled(found) ?? [])) {
      const name = declaration.package ?? declaration.name;
      const known = this.#installed.get(name);
      // A copy that was asked for replaces one that only came with a library.
      const outranks = declaration.reach === "asked" && known?.reach !== "asked";
      if (known !== undefined && !outranks) continue;
      this.#installed.set(name, declaration);
      this.#noteNew(declaration);
    }
  }

  #noteNew({ settings }: Declaration): void {
    this.#contributions = undefined;
    if (settings !== undefined) this.#onNewSettings();
  }
}
