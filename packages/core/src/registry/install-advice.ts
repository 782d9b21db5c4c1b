import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isRecord } from "../options.ts";
import type { Application } from "./application.ts";
import { CORE_PACKAGE, FIRST_PARTY_PACKAGES } from "./first-party.ts";
import { ancestorsOf } from "./packages.ts";

const COMMANDS = [
  ["pnpm-lock.yaml", "pnpm add"],
  ["yarn.lock", "yarn add"],
  ["package-lock.json", "npm install"],
] as const;

/**
 * How to install one of commyard's own packages, as a sentence. They are not on the npm registry, so
 * it names tarballs: those beside the one that core came from, if they are still there.
 */
export function installAdvice(name: string, application: Application): string {
  const { root, anchors } = application;
  const isProject = Object.keys(anchors[0]?.json ?? {}).length > 0;
  const isGlobal = !isProject && application.tool !== undefined;
  const command = isGlobal ? "npm install -g" : installCommand(root);
  const where = isGlobal ? "" : ` in ${root}`;

  const { dependencies, devDependencies } = anchors[0]?.json ?? {};
  const declared = [dependencies, devDependencies].filter(isRecord);
  const specifier = declared.map((names) => names[CORE_PACKAGE]).find(Boolean);
  const needs = FIRST_PARTY_PACKAGES.find((known) => known.package === name)?.needs ?? [];
  // A package manager asks the npm registry for a peer that the project does not declare.
  const names = [name, ...needs, ...(specifier === undefined ? [CORE_PACKAGE] : [])];
  const stems = names.map((each) => each.replace("@commyard/", "commyard-"));
  const [, folder, ending] =
    /^(?:file:)?(.*)commyard-core(-.*\.tgz)$/.exec(String(specifier)) ?? [];
  const tarballs = stems.map((stem) => resolve(root, `${folder}${stem}${ending}`));
  if (folder !== undefined && tarballs.every(existsSync)) {
    return `Run "${command} ${tarballs.map(shellWord).join(" ")}"${where}.`;
  }
  const patterns = stems.map((stem) => `CHECKOUT/release/${stem}-*.tgz`).join(" ");
  return `Run "npm run pack" in a checkout of commyard, and then "${command} ${patterns}"${where}.`;
}

function installCommand(root: string): string {
  for (const folder of ancestorsOf(root)) {
    const found = COMMANDS.find(([lockfile]) => existsSync(join(folder, lockfile)));
    if (found !== undefined) return found[1];
  }
  return "npm install";
}

function shellWord(text: string): string {
  return /^[\w./@+-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
