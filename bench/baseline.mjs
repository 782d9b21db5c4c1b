// Measures another checkout's build, such as the last release, in the same run.
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { CHILD_URL } from "./harness.mjs";

export const BASELINE_SUFFIX = "@baseline";

/** Puts after each of commyard's subjects a twin that runs on the build in `folder`. */
export function withBaseline(subjects, folder) {
  let core;
  try {
    core = pathToFileURL(createRequire(join(folder, "package.json")).resolve("@commyard/core"));
  } catch (cause) {
    throw new Error(`--baseline: ${folder} has no built commyard. Run "npm run setup" there.`, {
      cause,
    });
  }
  const twinOf = (subject) => ({
    ...subject,
    name: subject.name + BASELINE_SUFFIX,
    options: { ...subject.options, core: core.href },
    // With no entry script, core looks for backends from the working directory.
    command: [process.execPath, "--input-type=module", "-e", `import "${CHILD_URL.href}";`],
    cwd: folder,
  });
  return subjects.flatMap((it) => (it.name.includes("://") ? [it, twinOf(it)] : [it]));
}
