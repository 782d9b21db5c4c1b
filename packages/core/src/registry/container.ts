import type { DependencyContainer } from "tsyringe";
import { loadRootContainer } from "../../libraries.cjs";
import type { Settings } from "../config/index.ts";
import type { BackendContext } from "../contract.ts";
import { createDeviceSupport } from "../device/support.ts";
import { warn } from "../diagnostics.ts";

type DeviceSupport = ReturnType<typeof createDeviceSupport>;

const SETTINGS = Symbol("settings");
const WARN = Symbol("warn");
const DEVICES = Symbol("devices");
const BACKEND_CONTEXT = Symbol("backend context");

let root: DependencyContainer | undefined;

/** The composition root of one registry: what its backends are given, each made at first need. */
export class Services {
  readonly #container = (root ??= keepingGlobals(loadRootContainer)).createChildContainer();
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

/** tsyringe's tslib writes its `__helper` functions to `globalThis` as it loads. */
function keepingGlobals<Loaded>(load: () => Loaded): Loaded {
  const helpers = (): string[] => Object.keys(globalThis).filter((name) => name.startsWith("__"));
  const before = new Map(
    helpers().map((name) => [name, Object.getOwnPropertyDescriptor(globalThis, name)]),
  );
  const loaded = load();
  for (const name of helpers()) {
    const descriptor = before.get(name);
    if (descriptor === undefined) Reflect.deleteProperty(globalThis, name);
    else Object.defineProperty(globalThis, name, descriptor);
  }
  return loaded;
}
