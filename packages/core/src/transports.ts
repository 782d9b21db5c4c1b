export interface Requirement {
  readonly config: { readonly require: readonly string[] };
  /** From each manifest: the names in `require` that stand for any of several transports. */
  readonly transportFamilies?: readonly Readonly<Record<string, readonly string[]>>[];
}

/** The names in a `require` setting that none of these transports satisfies, by itself or by its family. */
export function missingTransports(
  required: readonly string[],
  transports: readonly string[],
  families: Requirement["transportFamilies"] = [],
): string[] {
  return required.filter((name) => {
    if (name === "no-staging" || transports.includes(name.replaceAll("-", "_"))) return false;
    const members = families.flatMap((each) => (Object.hasOwn(each, name) ? each[name]! : []));
    return !members.some((member) => transports.some((used) => matches(member, used)));
  });
}

/** `*` is the only wildcard. */
function matches(pattern: string, transport: string): boolean {
  const escaped = pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*");
  return new RegExp(`^${escaped}$`).test(transport);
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
