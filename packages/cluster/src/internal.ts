export { findOwner } from "@commyard/dask/internal";
export type { LaunchDefaults } from "./launch-defaults.ts";
export {
  adoptProgram,
  launchCommand,
  rendezvousCommand,
  workerCommand,
} from "./launch/commands.ts";
export { type TransportOptions, transportVariables } from "./launch/transport-options.ts";
