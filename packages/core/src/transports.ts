export interface Requirement {
  readonly config: { readonly require: readonly string[] };
  /** The names in `require` that stand for any of several transports. */
  readonly transportFamilies?: Readonly<Record<string, RegExp>>;
}

/** The names in a `require` setting that none of these transports satisfies, by itself or by its family. */
export function missingTransports(
  required: readonly string[],
  transports: readonly string[],
  families: Readonly<Record<string, RegExp>> = {},
): string[] {
  return required.filter((name) => {
    if (name === "no-staging") return false;
    const family = Object.hasOwn(families, name) ? families[name] : undefined;
    return !transports.some((used) => used === name.replaceAll("-", "_") || family?.test(used));
  });
}

/** How these transports fall short of the `require` setting, if they do. */
export function shortfall(
  transports: readonly string[],
  { config, transportFamilies }: Requirement,
): string | undefined {
  const missing = missingTransports(config.require, transports, transportFamilies);
  if (missing.length === 0) return undefined;
  return `on ${transports.join(", ")}, but "require" asks for ${missing.join(", ")}`;
}
