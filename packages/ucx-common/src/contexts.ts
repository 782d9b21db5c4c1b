import type { LoadedUcx } from "./load.ts";
import type { Id } from "./native/addon.ts";
import { asVariables, type UcxSettings } from "./settings.ts";

export interface UcxContext {
  readonly id: Id;
  /** Whether it can send from and receive into GPU memory. */
  readonly cuda: boolean;
  readonly transports: readonly string[];
  readonly devices: readonly string[];
}

/** Makes one backend's UCP contexts and workers, with the user's settings above all defaults. */
export class Contexts {
  readonly #ucx: LoadedUcx;
  readonly #features: number;

  constructor(ucx: LoadedUcx, features: number) {
    this.#ucx = ucx;
    this.#features = features;
  }

  /** From real variables and from `ucx.environment`. */
  userSettings(): UcxSettings {
    const variables = Object.entries(process.env).filter(([name]) => name.startsWith("UCX_"));
    const real = variables.map(([name, value = ""]) => [name.slice("UCX_".length), value] as const);
    return { ...this.#ucx.environment, ...Object.fromEntries(real) };
  }

  /** Runs `work` with `ucx.environment` as real variables. They are gone before a child starts. */
  withEnvironment<Result>(work: () => Result): Result {
    return this.#ucx.runtime.addon.withVariables(asVariables(this.#ucx.environment), work);
  }

  /** UCX_TLS, wherever the user has set it. */
  transportList(): string {
    const { flags, runtime } = this.#ucx;
    return flags.TLS ?? /^UCX_TLS=(.*)$/m.exec(runtime.addon.printConfig())?.[1] ?? "all";
  }

  /** `defaults` give way to the user's settings, and `settings` do not. */
  create(defaults: UcxSettings, settings: UcxSettings): UcxContext {
    // One setting has several names: UCX_SYSV_SEG_SIZE is a case of UCX_MM_SEG_SIZE.
    const bare = (name: string): string => name.replace(/^(MM|SYSV|POSIX|TCP_CM|TCP|CM)_/, "");
    const taken = new Set(Object.keys(this.userSettings()).map(bare));
    const unset = Object.entries(defaults).filter(([name]) => !taken.has(bare(name)));
    const { id, cuda, description } = this.#ucx.runtime.addon.createContext(
      [...unset, ...Object.entries(settings)],
      this.#features,
    );
    // Lines such as "#  resource 2  :  md 1  dev 1  flags -- tcp/lo".
    const lines = description.matchAll(/^#\s+resource .* (\S+\/\S+)$/gm);
    const devices = Array.from(lines, ([, device]) => device!);
    const transports = [...new Set(devices.map((device) => device.split("/")[0]!))];
    // Without cuda_copy, UCX fills a GPU buffer from a short message with memcpy.
    return { id, cuda: cuda && transports.includes("cuda_copy"), transports, devices };
  }

  createWorker(context: UcxContext): Id {
    const { runtime, backend } = this.#ucx;
    return runtime.addon.createWorker(context.id, Math.round(backend.config.ucx.spin * 1e6));
  }
}
