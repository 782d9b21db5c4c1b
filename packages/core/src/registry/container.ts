// The order matters: tsyringe's tslib writes its helpers to globalThis as it loads.
import { restoreGlobals } from "./global-snapshot.ts";
// tsyringe's main module insists on a Reflect polyfill, which only its decorators use and which can
// break an application's own. The container alone needs none, so its version is pinned.
// @ts-expect-error -- its declarations are in another folder.
import { instance } from "tsyringe/dist/cjs/dependency-container.js";
import type { DependencyContainer } from "tsyringe";
import type { Settings } from "../config/index.ts";
import type { BackendContext } from "../contract.ts";
import { createDeviceSupport } from "../device/support.ts";
import { warn } from "../diagnostics.ts";

restoreGlobals();

type DeviceSupport = ReturnType<typeof createDeviceSupport>;

const SETTINGS = Symbol("settings");
const WARN = Symbol("warn");
const DEVICES = Symbol("devices");
const BACKEND_CONTEXT = Symbol("backend context");

/** The composition root of one registry: what its backends are given, each made at first need. */
export class Services {
  readonly #container = (instance as DependencyContainer).createChildContainer();
  #devices: DeviceSupport | undefined;

  constructor(currentSettings: () => Settings, importPackage: (name: string) => Promise<unknown>) {
    this.#container
      .register(SETTINGS, { useFactory: currentSettings })
      .register(WARN, { useValue: warn })
      .register(DEVICES, {
        useFactory: (container) =>
          (this.#devices ??= createDeviceSupport({ ...basics(container), importPackage })),
      })
      .register<BackendContext>(BACKEND_CONTEXT, {
        useFactory: (container) => ({
          ...basics(container),
          cuda: container.resolve<DeviceSupport>(DEVICES).tracker,
        }),
      });
  }

  get devices(): DeviceSupport {
    return this.#container.resolve(DEVICES);
  }

  /** Whether the GPU settings have been read, and so can no longer change. */
  get hasDevices(): boolean {
    return this.#devices !== undefined;
  }

  backendContext(): BackendContext {
    return this.#container.resolve(BACKEND_CONTEXT);
  }
}

function basics(container: DependencyContainer): Omit<BackendContext, "cuda"> {
  const settings = container.resolve<Settings>(SETTINGS);
  return {
    config: settings.config,
    sourceOf: (key) => settings.sourceOf(key),
    warn: container.resolve<BackendContext["warn"]>(WARN),
  };
}
