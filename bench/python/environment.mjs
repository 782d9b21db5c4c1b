// The Python of the benchmark, with the servers that commyard is compared with. No test needs it.
import { join } from "node:path";
import { conda } from "../../scripts/setup/conda.mjs";
import { provide } from "../../scripts/setup/provide.mjs";
import { say } from "../../scripts/setup/run.mjs";

const FOR_COMMYARD = ["python=3.12", "numpy", "msgpack-python", "msgspec", "ormsgpack"];
const PEERS = ["fastapi-core", "uvicorn", "uvloop", "httptools", "grpcio"];

try {
  provide("python-bench", [
    {
      source: conda,
      packages: [...FOR_COMMYARD, ...PEERS],
      finish: (directory) => ({ python: join(directory, "bin/python") }),
    },
  ]);
} catch (error) {
  // The other subjects can still be measured.
  say(error.message);
}
