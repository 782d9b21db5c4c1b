import type { Backend, BackendContext } from "@commyard/core/backend";
import { pythonDefaults, startUcxBackend } from "@commyard/ucx-common";

/** Starts UCX with the dialect and defaults of UCXX 0.46 and later. */
export function initialize(context: BackendContext): Promise<Backend> {
  return startUcxBackend(
    { dialect: "ucxx", hasMultiBuffer: true, defaults: pythonDefaults },
    context,
  );
}
