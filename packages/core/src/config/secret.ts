import { readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { warn } from "../diagnostics.ts";
import { codeOf, messageOf, quote } from "../errors.ts";
import { badConfig } from "./assignments.ts";
import { secretFileOf } from "./key-types.ts";
import type { Settings } from "./settings.ts";

const MIN_CHARACTERS = 16;
const MAX_FILE_BYTES = 4096;
const MAKE_ONE = 'Make one with "openssl rand -hex 32".';

/** The text of the `secret` setting, read from its file if it names one. No error shows it. */
export function readSecret(settings: Settings): string | undefined {
  const { secret } = settings.config;
  if (secret === null) return undefined;
  const source = settings.sourceOf("secret");
  const file = secretFileOf(secret);
  const text = file === undefined ? secret : readSecretFile(file, source);
  if (text.length < MIN_CHARACTERS) {
    warn({
      code: "COMMYARD_WEAK_SECRET",
      subject: source,
      message: `The secret (from ${source}) has fewer than ${MIN_CHARACTERS} characters, so it can be guessed from one recorded handshake. ${MAKE_ONE}`,
    });
  }
  return text;
}

function readSecretFile(file: string, source: string): string {
  const named = `The secret's file ${quote(file)} (from ${source})`;
  let text: string;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error("it is not a plain file");
    if (stats.size > MAX_FILE_BYTES) throw new Error(`it has more than ${MAX_FILE_BYTES} bytes`);
    text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)).trim();
  } catch (cause) {
    if (codeOf(cause) === "ERR_ENCODING_INVALID_ENCODED_DATA") {
      throw badConfig(`${named} is not UTF-8 text. ${MAKE_ONE}`, cause);
    }
    const why = codeOf(cause) ?? messageOf(cause);
    throw badConfig(`${named} cannot be read: ${why}. Check the path and its permissions.`, cause);
  }
  if (text === "") throw badConfig(`${named} is empty. ${MAKE_ONE}`);
  if (othersMayRead(file)) {
    warn({
      code: "COMMYARD_SECRET_EXPOSED",
      subject: file,
      message: `${named} can be read by every user of this host. Run "chmod 600" on it.`,
    });
  }
  return text;
}

function othersMayRead(file: string): boolean {
  if (process.platform === "win32" || (statSync(file).mode & 0o004) === 0) return false;
  for (let folder = dirname(file); folder !== dirname(folder); folder = dirname(folder)) {
    if ((statSync(folder).mode & 0o001) === 0) return false;
  }
  return true;
}
