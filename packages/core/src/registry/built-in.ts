// The two built-in backends, and the protocols that auto:// may choose from.
import type { Protocols } from "../auto/candidates.ts";
import type { Settings } from "../config/settings.ts";
import type { Config } from "../config/types.ts";
import type { BackendModule } from "../contract.ts";
import { warn } from "../diagnostics.ts";
import { inproc } from "../inproc.ts";
import { wantsTls } from "./call-options.ts";
import type { Catalog } from "./catalog.ts";
import { type Declaration, declareBuiltIn } from "./declaration.ts";
import { isBuiltInScheme } from "./first-party.ts";
import { searchFor } from "./resolver.ts";

const INPROC = {
  name: "inproc",
  contract: "^1.0.0",
  protocols: ["inproc"],
  runsOn: ["inproc"],
  // Nothing leaves the process, so there is nothing to encrypt.
  encrypted: true,
};

const AUTO = {
  name: "auto",
  contract: "^1.1.0",
  protocols: ["auto"],
  addressing: "host-port",
  // A plugin that served this scheme before it was built in keeps it.
  priority: -1,
  // Under require-encryption it meets over tls://, and moves only to what encrypts.
  encrypted: true,
  config: { auto: "request" },
} as const;

export function builtInBackends(protocolsFor: (config: Config) => Protocols): Declaration[] {
  const loadAuto = async (): Promise<BackendModule> => {
    const { autoBackend } = await import("../auto/auto-link.ts");
    return { initialize: () => autoBackend(protocolsFor) };
  };
  return [declareBuiltIn(INPROC, inproc), declareBuiltIn(AUTO, loadAuto)];
}

/** The protocols that auto:// may use, according to the manifests and the settings. */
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
