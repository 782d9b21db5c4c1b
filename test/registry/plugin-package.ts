import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Application, scratchDirectory } from "../support/application.ts";

/** The source of a backend that serves its protocols over TCP, after running `prelude`. */
export const overTcp = (prelude = "") => `
  import * as tcp from "@commyard/tcp";
  ${prelude}
  export function initialize(context) {
    const real = tcp.initialize(context);
    return {
      dial: (request) => real.dial({ ...request, scheme: "tcp" }),
      listen: (request, ...rest) => real.listen({ ...request, scheme: "tcp" }, ...rest),
      describe: () => ({ library: "made up" }),
    };
  }`;

export interface Plugin {
  manifest?: object;
  source?: string;
  packageJson?: object;
}

/** Writes the package of a backend that serves the protocol of its own name. */
export function writePlugin(into: Application, folder: string, name: string, plugin: Plugin = {}) {
  const { manifest, source = overTcp(), packageJson } = plugin;
  into.write(`${folder}/backend.js`, source);
  into.write(`${folder}/package.json`, {
    name,
    version: "1.2.3",
    type: "module",
    // Hides package.json, and cannot be required.
    exports: { ".": { import: "./backend.js" } },
    commyard: { name, contract: "^1.0.0", addressing: "host-port", protocols: [name], ...manifest },
    ...packageJson,
  });
}

/** An application that has these plugins, and links to this checkout's core and tcp. */
export function linkedApplication(plugins: Record<string, Plugin> = {}) {
  const application = new Application(scratchDirectory("linked"));
  const dependencies = Object.fromEntries(Object.keys(plugins).map((name) => [name, "*"]));
  application.write("package.json", { name: "application", type: "module", dependencies });
  for (const [name, plugin] of Object.entries(plugins)) {
    writePlugin(application, `node_modules/${name}`, name, plugin);
  }
  const scope = join(application.directory, "node_modules/@commyard");
  mkdirSync(scope, { recursive: true });
  for (const name of ["core", "tcp"]) {
    symlinkSync(
      fileURLToPath(new URL(`../../packages/${name}`, import.meta.url)),
      join(scope, name),
    );
  }
  return application;
}
