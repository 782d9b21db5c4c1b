// Puts into words what native/ucx/host_process.cc did to this process as it loaded UCX.
import type { BackendContext } from "@commyard/core/backend";
import type { LoadedLibrary } from "./native/addon.ts";

const SIGNALS = {
  kept: "signal handlers: as they were",
  user: "signal handlers: UCX's, because a UCX_* variable asks for them",
};
const MEMORY_HOOKS = {
  off: "memory hooks: off",
  late: "memory hooks: UCX patches mmap and munmap when it first registers memory",
  user: "memory hooks: as UCX_MEM_EVENTS says",
};
const LOG = {
  captured: "log: UCX's warnings and errors go into commyard's, not to standard output",
  user: "log: UCX's own, because a UCX_* variable asks for it",
};
const SOCKET_GUARD = {
  on: "socket guard: on (UCX's descriptors close on exec; its accept survives EMFILE; other protocols are screened out)",
  untested:
    "socket guard: does not screen out other protocols, because this version of UCX is untested",
  failed: "socket guard: could not be installed in this build of UCX",
  off: "socket guard: off, because ucx.socket-guard is false",
};

export function describeHostChanges(library: LoadedLibrary): string[] {
  return [
    SIGNALS[library.signals],
    MEMORY_HOOKS[library.memoryHooks],
    LOG[library.log],
    SOCKET_GUARD[library.socketGuard],
  ];
}

/** Warns where the guard is not what the settings ask for. */
export function reportSocketGuard({ socketGuard }: LoadedLibrary, backend: BackendContext): void {
  const wanted = backend.config.ucx.socketGuard;
  if (socketGuard === (wanted === false ? "off" : "on")) return;
  let advice = "The first backend that loads UCX decides that for the whole process.";
  if (socketGuard === "failed" || (socketGuard === "untested" && wanted === null)) {
    advice =
      "A client of another protocol can stall a ucx listener. Set ucx.socket-guard to true to " +
      "screen with an untested version, or to false to go without the guard and this warning.";
  }
  backend.warn({
    code: "COMMYARD_UCX_SOCKET_GUARD",
    message: `UCX's ${SOCKET_GUARD[socketGuard]}. ${advice}`,
  });
}
