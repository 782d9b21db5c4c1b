import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const pathOf = (name) => fileURLToPath(new URL(`../../../${name}`, import.meta.url));

/** The command that runs a program with this checkout's Python peer. */
export function pythonCommand(program) {
  const { peerPython } = JSON.parse(readFileSync(pathOf("node_modules/.commyard-peers.json")));
  const variables = [`PYTHONPATH=${pathOf("python")}`, "OPENBLAS_NUM_THREADS=1"];
  return ["env", ...variables, peerPython, "-B", "-u", program];
}
