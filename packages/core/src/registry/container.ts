import type { DependencyContainer } from "tsyringe";
import { loadRootContainer } from "../../libraries.cjs";

let root: DependencyContainer | undefined;

/** A tsyringe container that shares nothing with another registry's or the application's. */
export function createContainer(): DependencyContainer {
  return (root ??= keepingGlobals(loadRootContainer)).createChildContainer();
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
