import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";

const VARIABLE = /\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;
/** A path up to the end of the last part that a shell would expand. */
const ANY_PART = /^(?:.*\$[{(A-Za-z_][^/]*|~[^/]*)/;
const FIRST_FOLDER = /^(?:~|\$\w+|\$\{\w+\})(?=\/)/;

/**
 * Expands `~`, `$NAME` and `${NAME}` as a shell does, and throws the cause where it cannot. Outside
 * a settings file, which has a `folder`, only the first folder is expanded, since the rest may be
 * any user's text. A file or folder that really has such a name is left alone.
 */
export function expandPath(
  written: string,
  folder: string | undefined,
  env: NodeJS.ProcessEnv,
): string {
  const start = (folder === undefined ? FIRST_FOLDER : ANY_PART).exec(written)?.[0];
  if (start === undefined || existsSync(resolve(folder ?? "", start))) return written;
  if (/^~[^/]|\$[{(]/.test(start.replace(VARIABLE, "_"))) {
    throw new RangeError("only ~/, $NAME and ${NAME} are expanded. Write the full path");
  }
  const expanded = start
    .replace(VARIABLE, (_match, braced?: string, bare?: string) => {
      const name = braced ?? bare ?? "";
      const value = env[name];
      if (value) return value;
      throw new RangeError(`the variable ${name} is not set. Set it, or write the full path`);
    })
    .replace(/^~(?=\/|$)/, () => env.HOME || homedir());
  return expanded + written.slice(start.length);
}
