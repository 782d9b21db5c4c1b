import { existsSync, mkdirSync, realpathSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** A program of the workspace's own dependencies. */
export const tool = (name) => join(root, "node_modules/.bin", name);

/** A path in `.deps`. COMMYARD_SETUP_DEPS makes that a link to a folder that checkouts share. */
export function depsPath(...parts) {
  const local = join(root, ".deps");
  const shared = process.env.COMMYARD_SETUP_DEPS;
  if (shared) {
    mkdirSync(shared, { recursive: true });
    if (!existsSync(local)) symlinkSync(resolve(shared), local);
    if (realpathSync(local) !== realpathSync(shared)) {
      throw new Error(`COMMYARD_SETUP_DEPS names ${shared}, but ${local} exists. Remove one.`);
    }
  }
  mkdirSync(local, { recursive: true });
  return join(realpathSync(local), ...parts);
}
