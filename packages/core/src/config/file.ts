import { existsSync, readdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { codeOf, messageOf } from "../errors.ts";
import { badConfig, plain, readTree, type Assignment } from "./assignments.ts";
import { parseDocument, readText } from "./document.ts";
import type { Environment } from "./environment.ts";
import type { SchemaNode } from "./schema.ts";

const FILE_NAMES = ["commyard.yaml", "commyard.yml", "commyard.json"];

function findIn(folder: string): string | undefined {
  let names: string[];
  try {
    names = readdirSync(folder).filter((name) => FILE_NAMES.includes(name.toLowerCase()));
  } catch {
    // A folder that cannot be listed may still be entered.
    names = FILE_NAMES.filter((name) => existsSync(resolve(folder, name)));
  }
  if (names.length > 1) {
    throw badConfig(
      `${plain(folder)} holds ${names.join(" and ")}, and only one can apply. Merge them, or choose one with COMMYARD_CONFIG.`,
    );
  }
  return names[0] === undefined ? undefined : resolve(folder, names[0]);
}

/** The file that `COMMYARD_CONFIG` names, or else the one in the application's folder. */
export function readSettingsFile(root: SchemaNode, folder: string, env: Environment): Assignment[] {
  const chosen = env.COMMYARD_CONFIG?.trim();
  const file = chosen ? resolve(chosen) : findIn(folder);
  if (file === undefined) return [];
  let text: string;
  try {
    text = readText(file);
  } catch (error) {
    const reasons: Record<string, string> = {
      ENOENT: "there is no such file",
      EISDIR: "it is a folder",
      EACCES: "this user may not read it",
    };
    const reason = reasons[codeOf(error) ?? ""] ?? messageOf(error);
    const fix = chosen ? "Point COMMYARD_CONFIG at a readable file" : "Repair or remove it";
    throw badConfig(`Cannot read the settings in ${plain(file)}: ${reason}. ${fix}.`, error);
  }
  const { tree, sourceOf } = parseDocument(file, text, "commyard");
  const layer = { dialect: "commyard", folder: dirname(file), sourceOf } as const;
  return readTree(root, { ...tree, $schema: undefined }, layer);
}
