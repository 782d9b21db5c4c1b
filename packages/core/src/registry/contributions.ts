import type { DependencyContainer } from "tsyringe";
import { loadRootContainer } from "../../libraries.cjs";
import type { TypePackage } from "../codec/value-types.ts";
import { daskProtocol } from "../dask/load-protocol.ts";
import { warn } from "../diagnostics.ts";
import { CommError, messageOf } from "../errors.ts";
import { nativeProtocol } from "../session/native-protocol.ts";
import type { PeerProtocol } from "../session/protocol.ts";
import { type Declaration, exportOf } from "./declaration.ts";

/** The kinds of thing that core and the manifests contribute. */
interface Kinds {
  peerProtocol: PeerProtocol;
  backend: Declaration;
  settings: readonly [owner: string, keys: unknown];
  valueTypes: TypePackage;
  memoryProvider: Declaration;
  transportFamilies: Declaration["transports"];
}

let root: DependencyContainer | undefined;

/**
 * What a set of packages gives a registry, held in a tsyringe container with one token for each
 * kind. Built-in, installed and registered packages all come in through the constructor.
 */
export class Contributions {
  /** A child shares nothing with another registry's container, or with the application's. */
  readonly #container = (root ??= keepingGlobals(loadRootContainer)).createChildContainer();

  constructor(declarations: readonly Declaration[]) {
    this.#add("peerProtocol", nativeProtocol);
    this.#add("peerProtocol", daskProtocol);
    for (const declaration of declarations) {
      const { name, isBackend, settings, types, memory, transports, problems } = declaration;
      if (isBackend) this.#add("backend", declaration);
      else if (problems.length > 0) warnOfBrokenManifest(declaration);
      if (settings !== undefined) this.#add("settings", [name, settings]);
      if (types.length > 0) this.#add("valueTypes", typePackageOf(declaration));
      if (memory !== undefined) this.#add("memoryProvider", declaration);
      this.#add("transportFamilies", transports);
    }
  }

  /** In the order of the declarations. */
  all<Kind extends keyof Kinds>(kind: Kind): Kinds[Kind][] {
    return this.#container.isRegistered(kind) ? this.#container.resolveAll(kind) : [];
  }

  #add<Kind extends keyof Kinds>(kind: Kind, value: Kinds[Kind]): void {
    this.#container.register(kind, { useValue: value });
  }
}

/** A broken backend is reported when its protocol is used. Other packages have no such moment. */
function warnOfBrokenManifest({ label, problems, folder }: Declaration): void {
  warn({
    code: "COMMYARD_MANIFEST_BROKEN",
    subject: label,
    message: `Part of the "commyard" manifest of ${label} has no effect: ${problems.join("; ")}. Correct the package.json in ${folder}.`,
  });
}

function typePackageOf(declaration: Declaration): TypePackage {
  const { label, types: names } = declaration;
  const refuse = (why: string, cause?: unknown) =>
    new CommError(
      "ERR_BACKEND_UNAVAILABLE",
      `The value types of ${label} cannot be used: ${why}. Reinstall it, or remove it.`,
      { cause },
    );
  return {
    names,
    load() {
      let types: unknown;
      try {
        types = exportOf(declaration.loadNow(), "types");
      } catch (error) {
        throw refuse(`it failed to load (${messageOf(error)})`, error);
      }
      const exported = Array.isArray(types) ? (types as ({ name?: unknown } | null)[]) : [];
      return names.map((name) => {
        const type = exported.find((candidate) => candidate?.name === name);
        if (!type) throw refuse(`its manifest lists "${name}", which its \`types\` export lacks`);
        return type as ReturnType<TypePackage["load"]>[number];
      });
    },
  };
}

/** tsyringe's tslib writes its `__helper` functions to `globalThis` as it loads. */
function keepingGlobals<Loaded>(load: () => Loaded): Loaded {
  const helpers = (): string[] => Object.keys(globalThis).filter((name) => name.startsWith("__"));
  const before = new Map(
    helpers().map((name) => [name, Object.getOwnPropertyDescriptor(globalThis, name)]),
  );
  const loaded = load();
  for (const name of helpers()) {
    const descriptor = before.get(name);
    if (descriptor === undefined) Reflect.deleteProperty(globalThis, name);
    else Object.defineProperty(globalThis, name, descriptor);
  }
  return loaded;
}
