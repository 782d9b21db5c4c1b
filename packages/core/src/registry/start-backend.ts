import type { Backend, BackendModule } from "../contract.ts";
import { CommError, messageOf } from "../errors.ts";
import { type Declaration, moduleIn } from "./catalog.ts";
import type { Services } from "./container.ts";

/** Imports a backend and runs its initializer, calling `onInitialize` just before. */
export async function startBackend(
  declaration: Declaration,
  services: Services,
  onInitialize: () => void,
): Promise<Backend> {
  const unavailable = (why: string, cause?: unknown) =>
    new CommError("ERR_BACKEND_UNAVAILABLE", `The backend ${declaration.label} ${why}`, { cause });
  const fix = "Reinstall it, or remove it so that another backend can serve its protocols.";
  // Taken before the first wait, so that the settings are those of the call that started it.
  const { devices } = services;
  const context = services.backendContext();

  const exported = await declaration.load().catch((error: unknown) => {
    throw unavailable(`is installed but failed to load: ${messageOf(error)}. ${fix}`, error);
  });
  const module = moduleIn(exported) as BackendModule | undefined;
  if (module === undefined) throw unavailable(`exports no initialize function. ${fix}`);

  await devices.prepare();
  onInitialize();
  let backend: Partial<Backend> | undefined;
  try {
    backend = await module.initialize(context);
  } catch (error) {
    if (error instanceof CommError) throw error;
    throw unavailable(`failed to initialize: ${messageOf(error)}`, error);
  }
  if (typeof backend?.dial !== "function" || typeof backend.listen !== "function") {
    throw unavailable(
      "breaks the contract: initialize must return an object with dial and listen.",
    );
  }
  return backend as Backend;
}
