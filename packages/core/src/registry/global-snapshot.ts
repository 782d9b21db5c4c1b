function helperNames(): string[] {
  return Object.keys(globalThis).filter((name) => name.startsWith("__"));
}

const before = new Map(
  helperNames().map((name) => [name, Object.getOwnPropertyDescriptor(globalThis, name)]),
);

/** Puts the `__helper` names on `globalThis` back as they were when this module was evaluated. */
export function restoreGlobals(): void {
  for (const name of helperNames()) {
    const descriptor = before.get(name);
    if (descriptor === undefined) Reflect.deleteProperty(globalThis, name);
    else Object.defineProperty(globalThis, name, descriptor);
  }
}
