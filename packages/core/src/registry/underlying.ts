import type { Settings } from "../config/index.ts";
import { CommError, quote } from "../errors.ts";
import type { Catalog } from "./catalog.ts";
import type { Declaration } from "./declaration.ts";
import { FIRST_PARTY_BACKENDS, isBuiltInScheme } from "./first-party.ts";
import { defectOf, judge } from "./resolver.ts";
import type { Underlying } from "./running.ts";

/** For `context.backend`: the backend of that name, or else the one that serves that protocol. */
export async function findUnderlying(
  name: string,
  layer: Declaration,
  catalog: Catalog,
  settings: () => Settings,
): Promise<Underlying> {
  if (typeof name !== "string") {
    throw new CommError("ERR_BAD_ARGUMENT", 'context.backend() takes a name, such as "tcp".');
  }
  const refuse = (why: string) =>
    new CommError(
      "ERR_BACKEND_UNAVAILABLE",
      `The backend ${layer.label} is built on ${quote(name)}, but ${why}`,
    );
  const known = FIRST_PARTY_BACKENDS.find((backend) => backend.name === name);
  // Another package cannot stand in for one of commyard's own just by taking its name.
  const isNamed = (one: Declaration) => one.name === name && (!known || one.reach === "asked");
  const isOffered = (one: Declaration) => isNamed(one) || one.protocols.has(name);
  if (!known && !isBuiltInScheme(name) && !catalog.declarations.some(isOffered)) {
    catalog.searchAll();
  }

  const declaration = catalog.declarations.find(isNamed);
  if (declaration !== undefined) {
    const defect = await defectOf(declaration);
    if (defect !== undefined) throw refuse(`${defect}.`);
    const { protocols } = declaration;
    const [usual = name] = protocols.has(name) ? [name] : protocols.keys();
    return { declaration, schemeFor: (scheme) => (protocols.has(scheme) ? scheme : usual) };
  }
  if (known !== undefined) {
    throw refuse(`${known.package} is not installed. ${catalog.installAdvice(known.package)}`);
  }
  const verdict = await judge(name, catalog, settings(), layer);
  if ("error" in verdict) throw refuse(`no backend has that name. ${verdict.error.message}`);
  return { declaration: verdict.declaration, schemeFor: () => name };
}
