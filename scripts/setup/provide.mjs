import { rmSync } from "node:fs";
import { join } from "node:path";
import { exclusively } from "./lock.mjs";
import { say } from "./run.mjs";
import { once, recall } from "./stamps.mjs";
import { depsPath } from "./workspace.mjs";

function unpack(name, directory, recipes) {
  const reasons = [];
  for (const { source, packages, finish } of recipes) {
    try {
      const missing = source.missing();
      if (missing) throw new Error(missing);
      say(`unpacking ${name} from ${source.name} into ${directory}`);
      rmSync(directory, { recursive: true, force: true });
      source.unpack(directory, packages);
      const result = finish(directory);
      if (reasons.length > 0)
        say(`${name} came from ${source.name}. Passed over:\n${reasons.join("\n")}`);
      return result;
    } catch (error) {
      rmSync(directory, { recursive: true, force: true });
      reasons.push(`  ${source.name}: ${error.message.slice(-1000).replaceAll("\n", "\n    ")}`);
    }
  }
  throw new Error(`${name} could not be unpacked.\n${reasons.join("\n")}`);
}

/**
 * Unpacks a program into `.deps/<name>` by the first recipe that works, once. A recipe is
 * `{ source, packages, finish }`; `finish(directory)` tries the program and returns its paths.
 * Throws with every recipe's reason when none works.
 */
export function provide(name, recipes) {
  const directory = depsPath(name);
  const stamp = join(directory, "commyard-setup.json");
  const inputs = [directory, ...recipes.map((recipe) => recipe.packages)];
  return (
    recall(stamp, inputs) ??
    exclusively(depsPath("lock"), () => once(stamp, inputs, () => unpack(name, directory, recipes)))
  );
}
