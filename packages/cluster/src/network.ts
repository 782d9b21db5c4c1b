import { CommError, type ConfigOptions, type Registry } from "@commyard/core";
import { formatHostPort, parseHostPort } from "@commyard/core/backend";
import {
  defaultRegistry,
  isLoopback,
  lookUpHost,
  ownAddress,
  parseAddress,
  type Settings,
  settingsOf,
} from "@commyard/core/internal";
import type { ConnectionOptions } from "./types.ts";

export interface ListenTarget {
  readonly host?: string | undefined;
  readonly port?: number | undefined;
  /** A peer that must be able to reach the listener. Its protocol is the default. */
  readonly near?: string | undefined;
}

/** A registry, and the settings under which a cluster's connections use it. */
export class Network {
  readonly registry: Registry;
  readonly settings: Settings;
  /** For comms between members. */
  readonly data: { readonly config: ConfigOptions | undefined };
  /** For comms with the rendezvous. The `require` setting applies only to data. */
  readonly control: { readonly registry: Registry; readonly config: ConfigOptions };

  constructor({ registry = defaultRegistry(), config }: ConnectionOptions) {
    this.registry = registry;
    this.settings = settingsOf({ registry, config });
    this.data = { config };
    this.control = { registry, config: { ...config, require: [] } };
  }

  /** The secret in force, in the form of the `secret` setting. */
  get secret(): string | undefined {
    return this.settings.config.secret ?? undefined;
  }

  /** This network with a cluster's own secret, unless the `secret` setting gives one. */
  withOwnSecret(secret: string | undefined): Network {
    if (secret === undefined || this.secret !== undefined) return this;
    return new Network({ registry: this.registry, config: { ...this.data.config, secret } });
  }

  /** The address to listen on: loopback, unless a host, an interface or `near` leads elsewhere. */
  async listenAddress({ host, port, near }: ListenTarget): Promise<string> {
    const scheme =
      near === undefined || this.settings.isSet("protocol") ? undefined : parseAddress(near).scheme;
    const prefix = scheme === undefined ? "" : `${scheme}://`;
    const { protocol } = await this.registry.resolve(scheme ?? this.#soleProtocol());
    if (!(await this.#hasHosts(protocol))) {
      if (host === undefined && port === undefined) return `${protocol}://`;
      throw new CommError(
        "ERR_BAD_CONFIG",
        `${protocol}:// has no hosts or ports. Leave them out.`,
      );
    }
    if (host !== undefined && this.hasInterface) {
      throw new CommError(
        "ERR_BAD_CONFIG",
        `The host ${host} and the interface ${this.settings.config.interface.join(", ")} (from ${this.settings.sourceOf("interface")}) both say where to listen. Leave one out.`,
      );
    }
    const chosen = host ?? (this.hasInterface ? "" : await this.#hostTowards(near));
    return prefix + formatHostPort(chosen, port ?? 0);
  }

  get hasInterface(): boolean {
    return this.settings.config.interface.length > 0;
  }

  #soleProtocol(): string | undefined {
    const { protocol } = this.settings.config;
    return this.settings.isSet("protocol") && protocol.length === 1 ? protocol[0] : undefined;
  }

  async #hasHosts(protocol: string): Promise<boolean> {
    return (await this.registry.resolve(protocol)).addressing === "host-port";
  }

  async #hostTowards(peer: string | undefined): Promise<string> {
    if (peer === undefined) return "127.0.0.1";
    const { scheme, location } = parseAddress(peer);
    if (scheme !== undefined && !(await this.#hasHosts(scheme))) return "127.0.0.1";
    const ips = await lookUpHost(parseHostPort(location, 0).host || "127.0.0.1");
    const ip = ips.find((each) => !each.includes(":")) ?? ips[0] ?? "127.0.0.1";
    return isLoopback(ip) ? ip : ownAddress(ip.includes(":") ? "::" : "0.0.0.0", ip);
  }
}
