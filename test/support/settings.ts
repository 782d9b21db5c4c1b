// Loads settings in a scratch folder, apart from this machine's own files and variables.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { loadSettings } from "../../packages/core/src/config/load.ts";
import { codeOf, messageOf } from "../../packages/core/src/errors.ts";
import ucxx from "../../packages/ucxx/package.json" with { type: "json" };
import { scratchDirectory } from "./application.ts";

export const UCX_KEYS = ucxx.commyard.settings;

interface Scene {
  /** By path within the application's folder, which is also the home folder. */
  files?: Record<string, string | Uint8Array>;
  /** `<root>` in a value stands for that folder. */
  env?: Record<string, string>;
  options?: object;
  plugins?: Record<string, unknown>;
}

export function settingsIn({ files = {}, env = {}, plugins, ...rest }: Scene = {}) {
  const root = scratchDirectory("settings");
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  const variables = Object.entries({ HOME: root, DASK_ROOT_CONFIG: "<root>/etc", ...env }).map(
    ([name, value]) => [name, value.replace("<root>", root)],
  );
  return Object.assign(
    loadSettings({
      root,
      env: Object.fromEntries(variables),
      plugins: () => ({ manifests: { ucxx: UCX_KEYS, ...plugins }, unusedSections: [] }),
      ...rest,
    }),
    {
      root,
    },
  );
}

/** The message of the ERR_BAD_CONFIG that loading must throw. */
export function refusalOf(scene: Scene): string {
  try {
    settingsIn(scene);
  } catch (error) {
    if (codeOf(error) === "ERR_BAD_CONFIG") return messageOf(error);
    throw error;
  }
  throw new Error(`These settings were accepted: ${JSON.stringify(scene)}`);
}

/** Gathers the warnings of the running test, and keeps them off the terminal. */
export function collectWarnings() {
  const warnings: { code: string; message: string }[] = [];
  const collect = (warning: unknown) => void warnings.push(warning as never);
  const silence = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  subscribe("commyard:warning", collect);
  onTestFinished(() => {
    unsubscribe("commyard:warning", collect);
    silence.mockRestore();
  });
  return warnings;
}
