import type { Config, Warning } from "@commyard/core/backend";

/** UCX settings, named without `UCX_`. */
export type UcxSettings = Readonly<Record<string, string>>;

export function asVariables(settings: UcxSettings): [name: string, value: string][] {
  return Object.entries(settings).map(([name, value]) => [`UCX_${name}`, value]);
}

export interface Host {
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly hasRdmaCm: boolean;
}

export interface Translation {
  /** From the flags. A real `UCX_*` variable has already displaced its twin. */
  readonly flags: UcxSettings;
  /** From `ucx.environment`, less what the flags or real variables displace. */
  readonly environment: UcxSettings;
  /** The setting that asks for CUDA, if one does. */
  readonly cudaReason: string | undefined;
  readonly warnings: readonly Warning[];
}

/** Turns the `ucx` section into UCX's own settings, as Dask does. */
export function translateSettings(ucx: Config["ucx"], host: Host): Translation {
  const warnings: Warning[] = [];
  const ignored = (key: string, why: string): void => {
    const message = `${key} has no effect: ${why}.`;
    warnings.push({ code: "COMMYARD_UCX_SETTING_IGNORED", subject: key, message });
  };
  const survives = (name: string, value: string, key: string, stronger: string | undefined) => {
    if (stronger === undefined) return true;
    if (stronger !== value)
      ignored(key, `UCX_${name}=${JSON.stringify(stronger)} takes precedence`);
    return false;
  };

  if (ucx.tcp === false)
    ignored("ucx.tcp=false", "UCX needs TCP to connect and to notice a lost peer");
  if (ucx.rdmacm === true && !host.hasRdmaCm) {
    ignored("ucx.rdmacm", "this host has no RDMA connection manager, so TCP sets up connections");
  }
  const flags = Object.fromEntries(
    Object.entries(flagSettings(ucx, host.hasRdmaCm)).filter(([name, value]) =>
      survives(name, value, `The ${name} value of the ucx flags`, host.env[`UCX_${name}`]),
    ),
  );
  const environment: Record<string, string> = {};
  for (const [key, value] of Object.entries(ucx.environment)) {
    const name = key.toUpperCase().replaceAll("-", "_");
    const stronger = host.env[`UCX_${name}`] ?? flags[name];
    if (survives(name, value, `ucx.environment.${key}`, stronger)) environment[name] = value;
  }

  const transports = host.env.UCX_TLS ?? flags.TLS ?? environment.TLS ?? "all";
  let cudaReason: string | undefined;
  if (transports.includes("cuda") && !transports.startsWith("^")) {
    cudaReason = `the UCX transport list ${JSON.stringify(transports)}`;
  } else if (ucx.cudaCopy === true) cudaReason = "ucx.cuda-copy";
  return { flags, environment, cudaReason, warnings };
}

function flagSettings(ucx: Config["ucx"], hasRdmaCm: boolean): UcxSettings {
  const rdmacm = ucx.rdmacm === true && hasRdmaCm;
  if (ucx.tcp === true || ucx.nvlink === true || ucx.infiniband === true) {
    const transports = [
      ucx.infiniband === true && "rc",
      "tcp",
      (ucx.nvlink === true || ucx.cudaCopy === true) && "cuda_copy",
      ucx.nvlink === true && "cuda_ipc",
    ];
    return {
      TLS: transports.filter(Boolean).join(","),
      SOCKADDR_TLS_PRIORITY: rdmacm ? "rdmacm" : "tcp",
    };
  }
  // Dask ignores the flags when none of those three is on. Here they still mean what they say.
  const excluded = [
    ucx.infiniband === false && "ib",
    ucx.nvlink === false && "cuda_ipc",
    ucx.cudaCopy === false && "cuda_copy",
  ].filter(Boolean);
  return {
    ...(excluded.length > 0 && { TLS: `^${excluded.join(",")}` }),
    ...(ucx.rdmacm !== null && { SOCKADDR_TLS_PRIORITY: rdmacm ? "rdmacm" : "tcp" }),
  };
}

/** The transports that a flag asks for, under the name that `require` knows it by. */
export function absentTransports(ucx: Config["ucx"], present: readonly string[]): string[] {
  const wanted: [name: string, asked: boolean | null, pattern: RegExp][] = [
    ["tcp", ucx.tcp, /^tcp$/],
    ["infiniband", ucx.infiniband, /^(rc|dc|ud)(_|$)/],
    ["nvlink", ucx.nvlink, /^cuda_ipc$/],
    ["cuda-copy", ucx.cudaCopy, /^cuda_copy$/],
  ];
  return wanted
    .filter(([, asked, pattern]) => asked === true && !present.some((name) => pattern.test(name)))
    .map(([name]) => name);
}
