// Vitest's global set-up: one temporary folder for the whole run, removed when it ends.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    scratchRoot: string;
  }
}

export default function createScratchRoot(project: TestProject) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "commyard-test-")));
  project.provide("scratchRoot", directory);
  return () => rmSync(directory, { recursive: true, force: true });
}
