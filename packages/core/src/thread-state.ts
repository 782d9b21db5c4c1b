/**
 * State that all installed copies of core share on this thread. Put a version in `name`: other
 * releases read the same value, so its shape can never change.
 */
export function threadState<State>(name: string, create: () => State): State {
  const slots = globalThis as Record<symbol, State | undefined>;
  const key = Symbol.for(`commyard.${name}`);
  if (!(key in slots)) Object.defineProperty(slots, key, { value: create() });
  return slots[key] as State;
}
