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
