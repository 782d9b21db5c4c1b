// What the registry gives auto://, the built-in backend that is made of the others.
import type { Protocols } from "../auto/candidates.ts";
import type { Config, Settings } from "../config/index.ts";
import type { BackendModule } from "../contract.ts";
import { warn } from "../diagnostics.ts";
import type { Catalog } from "./catalog.ts";
import { type Declaration, declareInCode } from "./declaration.ts";
import { isBuiltInScheme } from "./first-party.ts";
import { searchFor } from "./resolver.ts";
import { wantsTls } from "./scheme.ts";

export function declareAuto(protocolsFor: (config: Config) => Protocols): Declaration {
  const manifest = {
    name: "auto",
    contract: "^1.1.0",
    protocols: ["auto"],
    addressing: "host-port",
    // A plugin that served this scheme before it was built in keeps it.
    priority: -1,
    // Under require-encryption it meets over tls://, and moves only to what encrypts.
    encrypted: true,
    config: { auto: "request" },
  };
  const load = async (): Promise<BackendModule> => {
    const { autoBackend } = await import("../auto/auto-link.ts");
    return { initialize: () => autoBackend(protocolsFor) };
  };
  return { ...declareInCode(manifest, load, []), label: "auto (built in)" };
}

/** The protocols that auto:// may use, as the manifests and the settings have it. */
export function autoChoices(catalog: Catalog, settings: Settings): Omit<Protocols, "open"> {
  const { order, exclude } = settings.config.auto;
  if (order.length > 0) searchFor(order, catalog, settings);
  const volunteers = new Map(
    catalog.declarations
      .flatMap(({ protocols, reach }) =>
        // A package that only came along with a library must not take over traffic unasked.
        [...protocols].filter(
          ([scheme, { auto }]) => auto && (reach === "asked" || order.includes(scheme)),
        ),
      )
      .sort(([, a], [, b]) => a.priority - b.priority),
  );
  for (const [key, schemes] of Object.entries({ "auto.order": order, "auto.exclude": exclude })) {
    for (const scheme of schemes) {
      if (scheme === "tcp" || volunteers.has(scheme) || isMerelyAbsent(scheme, catalog)) continue;
      warn({
        code: "COMMYARD_SETTING_UNUSED",
        subject: `${key} ${scheme}`,
        message: `${scheme} in ${key} (from ${settings.sourceOf(key)}) has no effect: no manifest offers it to auto://. The candidates are ${["tcp", ...volunteers.keys()].join(", ")}.`,
      });
    }
  }
  return { volunteers, meetingScheme: wantsTls(settings) ? "tls" : "tcp" };
}

/** A site's setting may name one of commyard's own backends that this application lacks. */
function isMerelyAbsent(scheme: string, { declarations }: Catalog): boolean {
  return isBuiltInScheme(scheme) && !declarations.some(({ protocols }) => protocols.has(scheme));
}

/** `schemes` and, if auto:// is among them, those that it may use, whose settings then apply. */
export function withAutoChoices(
  schemes: readonly string[],
  catalog: Catalog,
  settings: Settings,
): readonly string[] {
  if (!schemes.includes("auto")) return schemes;
  const { volunteers, meetingScheme } = autoChoices(catalog, settings);
  return [...new Set([...schemes, meetingScheme, ...volunteers.keys()])];
}
