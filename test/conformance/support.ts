import { join } from "node:path";
import { repositoryRoot } from "../support/deps.ts";

export const packageFolder = (name: string) => join(repositoryRoot, "packages", name);

/** Generous, since a loaded machine starts a dozen child processes slowly. */
export const timeoutMs = 90_000;
