import type { Backend, BackendContext } from "@commyard/core/backend";
import { pythonDefaults, startUcxBackend } from "@commyard/ucx-common";

/** Starts UCX with the dialect, control message and defaults of UCX-Py. */
export function initialize(context: BackendContext): Promise<Backend> {
  return startUcxBackend(
    { dialect: "ucx-py", hasMultiBuffer: false, defaults: pythonDefaults },
    context,
  );
}
