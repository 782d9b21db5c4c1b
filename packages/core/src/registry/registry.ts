import { type Address, parseAddress } from "../address/address.ts";
import type { Protocols } from "../auto/candidates.ts";
import type { Comm, CommHandler, Listener } from "../comm/types.ts";
import type { SourceOf } from "../config/assignments.ts";
import { optionsToEnvironment } from "../config/environment.ts";
import { loadSettings, pluginsWantedBy } from "../config/load.ts";
import { readSecret } from "../config/secret.ts";
import type { Settings } from "../config/settings.ts";
import type { Config, ConfigOptions } from "../config/types.ts";
import type { Backend } from "../contract.ts";
import { requireDescriptors } from "../descriptors.ts";
import { warn } from "../diagnostics.ts";
import { Dialer } from "../dial/dial.ts";
import { CommError } from "../errors.ts";
import { bind } from "../listen/bind.ts";
import { type CallSettings, firstUsable, type Route } from "../route.ts";
import { missingTransports } from "../transports.ts";
import { holdEventLoop, releaseEventLoop } from "../waits.ts";
import { checkChoice, checkSettingsApply, unusedSections } from "./applicability.ts";
import { findApplication } from "./application.ts";
import { autoChoices, builtInBackends } from "./built-in.ts";
import {
  callsByConfig,
  checkCallOptions,
  parseProtocols,
  schemesFor,
  settingsForCall,
} from "./call-options.ts";
import { Catalog } from "./catalog.ts";
import type { Declaration } from "./declaration.ts";
import { type Choice, judge, searchFor, type Verdict } from "./resolver.ts";
import { RunningBackends, type Started } from "./running.ts";
import type {
  CallOptions,
  ConnectOptions,
  InitializeOptions,
  ListenOptions,
  Registry,
  RegistryOptions,
  Resolution,
} from "./types.ts";

/** A `Registry`, and what the command and sibling packages need beyond it. */
export class BackendRegistry implements Registry {
  readonly catalog: Catalog;
  readonly #options: RegistryOptions;
  /** What `initialize` calls have added to the options, oldest first. */
  readonly #laterConfig: ConfigOptions[] = [];
  readonly #running: RunningBackends;
  readonly #sourceOfOption: SourceOf | undefined;
  #settings: Settings | undefined;

  constructor(options: RegistryOptions = {}, sourceOfOption?: SourceOf) {
    checkCallOptions("createRegistry", options);
    requireDescriptors("Cannot look for backends");
    this.#options = options;
    this.#sourceOfOption = sourceOfOption;
    this.catalog = new Catalog(
      findApplication(options.root),
      builtInBackends((config) => this.#protocolsForAuto(config)),
      options.discover ?? true,
      () => (this.#settings = undefined),
    );
    this.#running = new RunningBackends(this.catalog, () => this.settings);
  }

  /** Read at first use, and again when a package with keys of its own turns up. */
  get settings(): Settings {
    const { catalog } = this;
    if (this.#settings === undefined) requireDescriptors("Cannot read the settings");
    return (this.#settings ??= loadSettings({
      ...catalog.application,
      options: this.#options.config,
      sourceOfOption: this.#sourceOfOption,
      laterOptions: this.#laterConfig,
      env: this.#options.env,
      plugins(wanted) {
        catalog.provide(wanted);
        const { pluginSettings, declarations } = catalog;
        return { manifests: pluginSettings, unusedSections: unusedSections(declarations) };
      },
    }));
  }

  /** The settings of a call with this `config`, whose keys may be those of a package not yet found. */
  settingsWith(config: ConfigOptions | undefined): Settings {
    if (config !== undefined) this.catalog.provide({ ...pluginsWantedBy(config), path: [] });
    return this.settings.with(config);
  }

  /** The `COMMYARD_*` variables that give a child process this `config`. */
  variablesFor(config: ConfigOptions, sourceOf?: SourceOf): Record<string, string> {
    const wanted = pluginsWantedBy(config);
    if (wanted.keys.length > 0) {
      // The packages that declare these keys may lie on the plugin path of the other layers.
      const path = [...this.settings.config.pluginPath, ...wanted.path];
      this.catalog.provide({ ...wanted, path });
    }
    return optionsToEnvironment(config, this.catalog.pluginSettings, sourceOf);
  }

  /** The names in the `require` setting that a comm over these transports would not meet. */
  missingTransports(transports: readonly string[]): string[] {
    const families = this.catalog.contributions.all("transportFamilies");
    return missingTransports(this.settings.config.require, transports, families);
  }

  register(manifest: unknown, module: unknown): void {
    this.catalog.register(manifest, module);
  }

  /** As `resolve`, but a failure comes back as a value, with the candidates. */
  async judge(protocol: string): Promise<Verdict> {
    const [scheme = protocol] = parseProtocols(protocol) ?? [];
    searchFor([scheme], this.catalog, this.settings);
    return judge(scheme, this.catalog, this.settings);
  }

  async resolve(protocol?: string): Promise<Resolution> {
    const schemes = this.#findSchemes([undefined], { protocol });
    const resolve = async (scheme: string) =>
      (await this.#choose(scheme, this.settings)).resolution;
    return firstUsable(schemes, resolve);
  }

  async initialize(options: InitializeOptions = {}): Promise<Resolution> {
    checkCallOptions("initialize", options);
    const { config = {} } = options;
    this.catalog.provide(pluginsWantedBy(config));
    const schemes = this.#findSchemes([undefined], options);
    const settings = this.settings.with(config);
    const changed = settings.changedSince(this.settings);
    this.#running.refuseLateChange(changed);
    const explicit = options.protocol !== undefined;
    // With no protocol named, the config is for the registry as a whole.
    const overridden = explicit ? changed : [];
    const alsoInUse = this.#running.schemes;
    checkSettingsApply({ settings, overridden, schemes, explicit, alsoInUse }, this.catalog);
    if (options.config) this.#laterConfig.push(options.config);
    this.#settings = settings;

    return firstUsable(schemes, async (scheme) => {
      const choice = await this.#choose(scheme, settings);
      checkChoice(choice, "", { settings, overridden: [] });
      await this.start(choice.declaration, options.signal);
      return choice.resolution;
    });
  }

  async connect<In, Out>(
    address: string | readonly string[],
    options: ConnectOptions = {},
  ): Promise<Comm<In, Out>> {
    checkCallOptions("connect", options);
    const texts: readonly unknown[] = Array.isArray(address) ? address : [address];
    if (texts.length === 0) {
      throw new CommError("ERR_BAD_ADDRESS", "connect() was given an empty list of addresses.");
    }
    const addresses = texts.map(parseAddress);
    const call = this.#plan(addresses, options);
    const targets = addresses.map((parsed, index) => ({
      address: String(texts[index]),
      location: parsed.location,
      openRoute: () => this.#openRoute(parsed, call, options),
    }));
    const dialer = new Dialer(targets, call.config.timeouts.connect, options.signal);
    holdEventLoop();
    return dialer.connect().finally(releaseEventLoop) as Promise<Comm<In, Out>>;
  }

  async listen<In, Out>(
    address: string | number,
    handler: CommHandler<In, Out>,
    options: ListenOptions = {},
  ): Promise<Listener> {
    if (typeof handler !== "function") {
      throw new CommError("ERR_BAD_ARGUMENT", "listen() needs a function to call with each comm.");
    }
    checkCallOptions("listen", options);
    const parsed = parseAddress(address);
    const call = this.#plan([parsed], options);
    const route = await this.#openRoute(parsed, call, options);
    return bind(route, parsed.location, handler as CommHandler, call, options);
  }

  async start(declaration: Declaration, signal?: AbortSignal): Promise<Backend> {
    return (await this.#running.start(declaration, signal)).backend;
  }

  /** The CUDA contexts that a backend found or made when it started. */
  async cudaContextsOf(declaration: Declaration): Promise<Started["cuda"]> {
    return (await this.#running.start(declaration)).cuda;
  }

  /** The protocols that a call may use. The search for their backends may add keys to the settings. */
  #findSchemes(addressSchemes: readonly Address["scheme"][], options: CallOptions): string[] {
    const settings = this.settingsWith(options.config);
    const asked = parseProtocols(options.protocol);
    const schemes = addressSchemes.flatMap((scheme) => schemesFor(scheme, asked, settings));
    searchFor(schemes, this.catalog, settings);
    return schemes;
  }

  /** Works out a call's settings, and refuses those that contradict its addresses. */
  #plan(addresses: readonly Address[], options: ConnectOptions & ListenOptions): CallSettings {
    const named = addresses.map(({ scheme }) => scheme);
    const schemes = this.#findSchemes(named, options);
    const call = settingsForCall(this.settings, options);
    const asked = parseProtocols(options.protocol);
    if (asked !== undefined && !schemes.some((scheme) => asked.includes(scheme))) {
      throw new CommError(
        "ERR_BAD_CONFIG",
        `The address says ${schemes[0]}://, but the protocol option says ${asked.join(" or ")}. Leave one out.`,
      );
    }
    const explicit = asked !== undefined || !named.includes(undefined);
    const alsoInUse = this.#running.schemes;
    checkSettingsApply({ ...call, schemes, explicit, alsoInUse }, this.catalog);
    return call;
  }

  #protocolsForAuto(config: Config): Protocols {
    const call = callsByConfig.get(config) ?? settingsForCall(this.settings, {});
    const open = (scheme: string) => this.#startRoute([scheme], "", call, {});
    return { ...autoChoices(this.catalog, call.settings), open };
  }

  async #openRoute(address: Address, call: CallSettings, options: CallOptions): Promise<Route> {
    const schemes = schemesFor(address.scheme, parseProtocols(options.protocol), call.settings);
    const secret = readSecret(call.settings);
    const route = await this.#startRoute(schemes, address.location, call, options);
    return { ...route, context: { ...route.context, secret } };
  }

  #startRoute(
    schemes: readonly string[],
    location: string,
    call: CallSettings,
    options: CallOptions,
  ): Promise<Route> {
    return firstUsable(schemes, async (scheme) => {
      const choice = await this.#choose(scheme, call.settings);
      const { declaration, terms, resolution } = choice;
      checkChoice(choice, location, call);
      const backend = await this.start(declaration, options.signal);
      if (resolution.deprecation) {
        warn({ ...resolution.deprecation, subject: declaration.name, deprecation: true });
      }
      const { contributions } = this.catalog;
      const context = {
        backendName: declaration.name,
        scheme,
        config: call.config,
        features: options.features ?? {},
        loadDeviceMemory: this.#running.devices.loadDeviceMemory,
        loadRecycler: this.catalog.recyclerLoader(call.config),
        peerProtocols: contributions.all("peerProtocol"),
        typePackages: contributions.all("valueTypes"),
        transportFamilies: contributions.all("transportFamilies"),
      };
      return { backend, terms, context };
    });
  }

  async #choose(scheme: string, settings: Settings): Promise<Choice> {
    const verdict = await judge(scheme, this.catalog, settings);
    if ("error" in verdict) throw verdict.error;
    return verdict;
  }
}
