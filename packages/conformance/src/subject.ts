import { randomBytes } from "node:crypto";
import { resolve } from "node:path";
import { CommError, type Registry } from "@commyard/core";
import { type Backend, quote } from "@commyard/core/backend";
import { BackendRegistry, type Choice, importPackage, readPackage } from "@commyard/core/internal";
import type { ConformanceOptions } from "./options.ts";

/** All that it takes to find and use the backend under test. It travels to child processes. */
export type SubjectSpec = Pick<
  ConformanceOptions,
  "protocol" | "package" | "config" | "location" | "malformedLocations"
> & { readonly root?: string };

/** The backend under test, initialized once for all the cases of a run. */
export class Subject {
  readonly spec: SubjectSpec;
  readonly registry: Registry;
  readonly backend: Backend;
  readonly #choice: Choice;

  private constructor(spec: SubjectSpec, registry: Registry, choice: Choice, backend: Backend) {
    this.spec = spec;
    this.registry = registry;
    this.#choice = choice;
    this.backend = backend;
  }

  static async start(options: SubjectSpec): Promise<Subject> {
    // The cases run on loopback, which a site's certificates do not name.
    const tls = { verifyHostname: false, ...options.config?.tls };
    // Some cases edit the handshake, which a site's secret would refuse. One case sets its own.
    const given = { ...options, config: { ...options.config, tls, secret: null } };
    const registry = openRegistry(given);
    const choice = await registry.judge(given.protocol);
    if ("error" in choice) throw choice.error;
    const spec = {
      protocol: choice.resolution.protocol,
      package: given.package === undefined ? choice.declaration.folder : resolve(given.package),
      root: registry.catalog.application.root,
      config: given.config,
      location: given.location,
      malformedLocations: given.malformedLocations,
    };
    return new Subject(spec, registry, choice, await registry.start(choice.declaration));
  }

  get name(): string {
    return this.#choice.declaration.name;
  }

  get hasPorts(): boolean {
    return this.#choice.terms.addressing === "host-port";
  }

  /** An address that nothing listens at yet. */
  freshAddress(): string {
    const location = this.spec.location ?? (this.hasPorts ? "127.0.0.1:0" : "");
    return `${this.spec.protocol}://${location.replaceAll("{id}", randomBytes(6).toString("hex"))}`;
  }

  /** A registry in which `standIn` has the backend's place. */
  registryWith(standIn: Backend): Registry {
    const { protocol, root, config } = this.spec;
    const { declaration, terms } = this.#choice;
    const { name, contract, settings } = declaration;
    const registry = new BackendRegistry({ root, config: pinned(config, protocol, name) });
    const manifest = { name, contract, settings, protocols: { [protocol]: terms } };
    registry.register(manifest, { initialize: () => standIn });
    return registry;
  }
}

function openRegistry({ protocol, package: folder, root, config }: SubjectSpec): BackendRegistry {
  if (folder === undefined) return new BackendRegistry({ root, config });
  const found = readPackage(resolve(folder));
  const name = (found?.json.commyard as { name?: unknown } | null | undefined)?.name;
  if (found === undefined || typeof name !== "string") {
    const why =
      found?.problem ?? 'it has no package.json with a "commyard" manifest and its "name"';
    throw new CommError("ERR_BAD_ARGUMENT", `${quote(folder)} is not a backend's folder: ${why}.`);
  }
  const registry = new BackendRegistry({ root, config: pinned(config, protocol, name) });
  registry.register(found.json, () => importPackage(found));
  return registry;
}

/** So that no other installed backend is tested in its place. */
function pinned(config: SubjectSpec["config"], protocol: string, name: string): typeof config {
  return { ...config, backends: { ...config?.backends, [protocol]: name } };
}
