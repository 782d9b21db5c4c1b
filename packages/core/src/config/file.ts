// commyard's own settings files: which there are, and the order in which they apply.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { codeOf, messageOf } from "../errors.ts";
import { badConfig, plain, type Layer, type Tree } from "./assignments.ts";
import { parseDocument, readText } from "./document.ts";
import { kebabCase } from "./schema.ts";
import { path } from "./setting-types.ts";

/** A file that was found, whether or not it applies. */
export interface FileRecord {
  readonly file: string;
  readonly status: "read" | "passed over";
  /** What it is to the application, or why it does not apply. */
  readonly reason: string;
}

export interface SettingsFile extends FileRecord {
  readonly tree: Tree;
  readonly layer: Layer;
  /** Whether it lies outside the application's folder and nothing there names it. */
  readonly isInherited: boolean;
}

export interface FilePlaces {
  /** The application's folder. */
  readonly root: string;
  /** Where its file may be, in place of `root` alone. The first folder that has one wins. */
  readonly settingsFolders?: readonly string[] | undefined;
  /** A file there that does not apply is reported. */
  readonly workingDirectory?: string | undefined;
}

const FILE_NAMES = ["commyard.yaml", "commyard.yml", "commyard.json"];
const SITE_FOLDER = "/etc/commyard";
const READ_FAILURES: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file",
  EISDIR: "it is a folder",
  EACCES: "this user may not read it",
};

function filesIn(folder: string): string[] {
  let names: string[];
  try {
    names = readdirSync(folder).filter((name) => FILE_NAMES.includes(name.toLowerCase()));
  } catch {
    // A folder that cannot be listed may still be entered.
    names = FILE_NAMES.filter((name) => existsSync(resolve(folder, name)));
  }
  return names.map((name) => resolve(folder, name));
}

function readOrRefuse<Result>(file: string, fix: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    const reason = READ_FAILURES[codeOf(error) ?? ""] ?? messageOf(error);
    throw badConfig(`Cannot read the settings in ${plain(file)}: ${reason}. ${fix}.`, error);
  }
}

interface Role {
  readonly reason: string;
  /** What to do if the file cannot be read. */
  readonly fix: string;
  readonly isInherited: boolean;
}

/** A file after those that it extends, weakest first. `chain` holds the files that led to it. */
function readWithBases(
  file: string,
  role: Role,
  env: NodeJS.ProcessEnv,
  chain: readonly string[] = [],
): SettingsFile[] {
  const text = readOrRefuse(file, role.fix, () => readText(file));
  // A pipe, as in `--config <(...)`, has no real path.
  const real = statSync(file).isFile() ? realpathSync(file) : file;
  if (chain.includes(real)) {
    const circle = [...chain.slice(chain.indexOf(real)), real].map(plain).join(" extends ");
    throw badConfig(`The settings files extend each other in a circle: ${circle}. Remove one.`);
  }
  const { tree: whole, sourceOf } = parseDocument(file, text);
  const layer: Layer = { dialect: "commyard", folder: dirname(file), env, sourceOf };
  const key = Object.keys(whole).find((name) => kebabCase(name) === "extends") ?? "extends";
  const source = sourceOf([key]);
  const baseRole = {
    ...role,
    reason: `extended by ${source}`,
    fix: `Correct extends, at ${source}`,
  };

  const bases = [whole[key] ?? []].flat().flatMap((written: unknown) => {
    let base: string | null | undefined;
    try {
      base = path.parse(written, layer);
    } catch (error) {
      throw badConfig(`Bad value for extends, from ${source}: ${messageOf(error)}.`);
    }
    if (typeof base === "string") return readWithBases(base, baseRole, env, [...chain, real]);
    throw badConfig(`Bad value for extends, from ${source}. It must be a path, or a list of them.`);
  });
  const tree = { ...whole, $schema: undefined, [key]: undefined };
  const { reason, isInherited } = role;
  return [...bases, { file, status: "read", reason, isInherited, tree, layer }];
}

/** The file that `COMMYARD_SITE_CONFIG` names, or the files of its folder in the order of their names. */
function readSiteFiles(env: NodeJS.ProcessEnv): SettingsFile[] {
  const chosen = env.COMMYARD_SITE_CONFIG?.trim();
  const place = resolve(chosen || SITE_FOLDER);
  if (!chosen && !existsSync(place)) return [];
  const fix = "Repair it, or point COMMYARD_SITE_CONFIG at a readable file or folder";
  const files = readOrRefuse(place, fix, () =>
    statSync(place).isDirectory()
      ? readdirSync(place)
          .filter((name) => /^[^.].*\.(json|ya?ml)$/i.test(name))
          .sort()
          .map((name) => join(place, name))
      : [place],
  );
  const role = { reason: "the site's", fix, isInherited: true };
  return files.flatMap((file) => readWithBases(file, role, env));
}

/** The files that apply, weakest first, and those that a user might wrongly expect to. */
export function readSettingsFiles(
  { root, settingsFolders = [root], workingDirectory }: FilePlaces,
  env: NodeJS.ProcessEnv,
): { read: SettingsFile[]; passedOver: FileRecord[] } {
  const found = settingsFolders.map(filesIn);
  const chosen = env.COMMYARD_CONFIG?.trim();
  const nearest = found.findIndex((files) => files.length > 0);
  const [file, ...rivals] = chosen ? [resolve(chosen)] : (found[nearest] ?? []);
  if (file !== undefined && rivals.length > 0) {
    throw badConfig(
      `${[file, ...rivals].map(plain).join(" and ")} are in one folder, and only one can apply. Merge them, or choose one with COMMYARD_CONFIG.`,
    );
  }
  const role = chosen
    ? { reason: "named by COMMYARD_CONFIG", fix: "Point COMMYARD_CONFIG at a readable file" }
    : { reason: "the application's", fix: "Repair or remove it" };
  const isInherited = !chosen && nearest > 0;
  const read = [
    ...readSiteFiles(env),
    ...(file === undefined ? [] : readWithBases(file, { ...role, isInherited }, env)),
  ];

  const stronger = `${plain(file ?? "")}${chosen ? ", which COMMYARD_CONFIG names," : ""}`;
  const reasons = new Map([
    ...(workingDirectory === undefined ? [] : filesIn(workingDirectory)).map(
      (other) =>
        [
          other,
          `it is in the working directory, but the application is in ${plain(root)}`,
        ] as const,
    ),
    ...found.flat().map((other) => [other, `${stronger} takes its place`] as const),
  ]);
  const passedOver = [...reasons]
    .filter(([other]) => !read.some((one) => isSameFile(one.file, other)))
    .map(([other, reason]) => ({ file: other, status: "passed over" as const, reason }));
  return { read, passedOver };
}

function isSameFile(one: string, other: string): boolean {
  const [first, second] = [one, other].map((file) => statSync(file, { throwIfNoEntry: false }));
  return first?.ino === second?.ino && first?.dev === second?.dev;
}

/** For a file that is passed over: its contents with what it extends, or nothing if it is broken. */
export function peekAt(file: string, env: NodeJS.ProcessEnv): SettingsFile[] | undefined {
  try {
    // Reading a pipe of that name would block.
    if (!statSync(file).isFile()) return undefined;
    return readWithBases(file, { reason: "", fix: "", isInherited: false }, env);
  } catch {
    return undefined;
  }
}
