// For @commyard/ucxx and @commyard/ucx-legacy, which pin this package's exact version.
export { startUcxBackend } from "./backend.ts";
export { type Generation, pythonDefaults } from "./generation.ts";
