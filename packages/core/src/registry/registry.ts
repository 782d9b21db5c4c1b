import { type Address, parseAddress } from "../address/address.ts";
import type { Protocols } from "../auto/candidates.ts";
import type { Comm, CommHandler, Listener } from "../comm/types.ts";
import {
  type Config,
  type ConfigOptions,
  loadSettings,
  optionsToEnvironment,
  pluginsWantedBy,
  type Settings,
} from "../config/index.ts";
import { readSecret } from "../config/secret.ts";
import type { Backend } from "../contract.ts";
import { requireDescriptors } from "../descriptors.ts";
import { DeviceSupport } from "../device/support.ts";
import { warn } from "../diagnostics.ts";
import { Dialer } from "../dial/dial.ts";
import { codeOf, CommError } from "../errors.ts";
import { bind } from "../listen/bind.ts";
import {
  type CallSettings,
  isUnusableProtocol,
  noChoiceLeft,
  type PassedOver,
  reportPassedOver,
  type Route,
} from "../route.ts";
import { missingTransports } from "../transports.ts";
import { holdEventLoop, releaseEventLoop } from "../waits.ts";
import {
  checkPinsApply,
  checkSettingsApply,
  GPU_SETTINGS,
  keyReadOnce,
  type ProtocolUse,
  REGISTRY_WIDE,
  unusedSections,
} from "./applicability.ts";
import { findApplication } from "./application.ts";
import { autoChoices, declareAuto, withAutoChoices } from "./auto.ts";
import { callsByConfig, checkCallOptions, settingsForCall } from "./call-options.ts";
import { Catalog } from "./catalog.ts";
import { type Declaration, declareInproc } from "./declaration.ts";
import { type Choice, defectOf, judge, searchFor, type Verdict } from "./resolver.ts";
import { RunningBackends, type Started } from "./running.ts";
import { checkEncryption, checkLocation, parseProtocols, schemesFor } from "./scheme.ts";
import { changedKeys } from "./setting-keys.ts";
import type {
  CallOptions,
  ConnectOptions,
  InitializeOptions,
  ListenOptions,
  Registry,
  RegistryOptions,
  Resolution,
} from "./types.ts";
import { findUnderlying } from "./underlying.ts";

/** A `Registry`, and what the command and sibling packages need beyond it. */
export class BackendRegistry implements Registry {
  readonly catalog: Catalog;
  readonly #options: RegistryOptions;
  /** What `initialize` calls have added to the options, oldest first. */
  readonly #laterConfig: ConfigOptions[] = [];
  readonly #running: RunningBackends;
  #settings: Settings | undefined;
  /** Made when the first backend starts. The GPU settings can no longer change after that. */
  #devices: DeviceSupport | undefined;

  constructor(options: RegistryOptions = {}) {
    checkCallOptions("createRegistry", options);
    requireDescriptors("Cannot look for backends");
    this.#options = options;
    this.catalog = new Catalog(
      findApplication(options.root),
      [declareInproc(), declareAuto((config) => this.#protocolsForAuto(config))],
      options.discover ?? true,
      () => (this.#settings = undefined),
    );
    this.#running = new RunningBackends({
      settings: () => this.settings,
      devices: () => this.#deviceSupport,
      find: (name, layer) => findUnderlying(name, layer, this.catalog, () => this.settings),
    });
  }

  /** Read at first use, and again when a package with keys of its own turns up. */
  get settings(): Settings {
    const { catalog } = this;
    if (this.#settings === undefined) requireDescriptors("Cannot read the settings");
    return (this.#settings ??= loadSettings({
      ...catalog.application,
      options: this.#options.config,
      laterOptions: this.#laterConfig,
      env: this.#options.env,
      plugins(wanted) {
        catalog.provide(wanted);
        const { pluginSettings, declarations } = catalog;
        return { manifests: pluginSettings, unusedSections: unusedSections(declarations) };
      },
    }));
  }

  get #deviceSupport(): DeviceSupport {
    return (this.#devices ??= new DeviceSupport(this.settings, () => this.catalog.gpuMemory()));
  }

  /** The settings of a call with this `config`, whose keys may be those of a package not yet found. */
  settingsWith(config: ConfigOptions | undefined): Settings {
    if (config !== undefined) this.catalog.provide({ ...pluginsWantedBy(config), path: [] });
    return this.settings.with(config);
  }

  /** The `COMMYARD_*` variables that give a child process this `config`. */
  variablesFor(config: ConfigOptions): Record<string, string> {
    const wanted = pluginsWantedBy(config);
    if (wanted.keys.length > 0) {
      // The packages that declare these keys may lie on the plugin path of the other layers.
      const path = [...this.settings.config.pluginPath, ...wanted.path];
      this.catalog.provide({ ...wanted, path });
    }
    return optionsToEnvironment(config, this.catalog.pluginSettings);
  }

  /** The names in the `require` setting that a comm over these transports would not meet. */
  missingTransports(transports: readonly string[]): string[] {
    const families = this.catalog.contributions.transportFamilies;
    return missingTransports(this.settings.config.require, transports, families);
  }

  readonly defectOf = defectOf;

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
    const schemes = schemesFor(undefined, parseProtocols(protocol), this.settings);
    searchFor(schemes, this.catalog, this.settings);
    return firstUsable(
      schemes,
      async (scheme) => (await this.#choose(scheme, this.settings)).resolution,
    );
  }

  async initialize(options: InitializeOptions = {}): Promise<Resolution> {
    checkCallOptions("initialize", options);
    const { config = {} } = options;
    this.catalog.provide(pluginsWantedBy(config));
    const schemes = schemesFor(
      undefined,
      parseProtocols(options.protocol),
      this.settings.with(config),
    );
    searchFor(schemes, this.catalog, this.settings.with(config));
    const settings = this.settings.with(config);
    const overridden = changedKeys(this.settings, settings);
    this.#refuseLateChange(overridden);
    const explicit = options.protocol !== undefined;
    // With no protocol named, the config is for the registry as a whole.
    this.#checkSettingsApply({
      settings,
      overridden: explicit ? overridden : [],
      schemes,
      explicit,
    });
    if (options.config) this.#laterConfig.push(options.config);
    this.#settings = settings;

    return firstUsable(schemes, async (scheme) => {
      const choice = await this.#choose(scheme, settings);
      checkEncryption(choice, settings);
      settings.checkUsable(Object.keys(choice.terms.config));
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

    holdEventLoop();
    try {
      const dialer = new Dialer(targets, call.config.timeouts.connect, options.signal);
      return (await dialer.connect()) as Comm<In, Out>;
    } finally {
      releaseEventLoop();
    }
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
    return bind(
      await this.#openRoute(parsed, call, options),
      parsed.location,
      handler as CommHandler,
      call,
      options,
    );
  }

  async start(declaration: Declaration, signal?: AbortSignal): Promise<Backend> {
    return (await this.#running.start(declaration, signal)).backend;
  }

  /** The CUDA contexts that a backend found or made when it started. */
  async cudaContextsOf(declaration: Declaration): Promise<Started["cuda"]> {
    return (await this.#running.start(declaration)).cuda;
  }

  /** Settles a call's settings, and refuses those that contradict its addresses. */
  #plan(addresses: readonly Address[], options: ConnectOptions & ListenOptions): CallSettings {
    const settings = this.settingsWith(options.config);
    const asked = parseProtocols(options.protocol);
    const schemes = addresses.flatMap(({ scheme }) => schemesFor(scheme, asked, settings));
    searchFor(schemes, this.catalog, settings);
    // The search may have brought keys that `settings` lacks.
    const call = settingsForCall(this.settings, options);
    if (asked !== undefined && !schemes.some((scheme) => asked.includes(scheme))) {
      throw new CommError(
        "ERR_BAD_CONFIG",
        `The address says ${schemes[0]}://, but the protocol option says ${asked.join(" or ")}. Leave one out.`,
      );
    }
    const explicit = asked !== undefined || addresses.every(({ scheme }) => scheme !== undefined);
    this.#checkSettingsApply({ ...call, schemes, explicit });
    return call;
  }

  #checkSettingsApply(use: Omit<ProtocolUse, "alsoInUse">): void {
    const alsoInUse = this.#running.declarations.flatMap(({ protocols }) => [...protocols.keys()]);
    const { declarations } = this.catalog;
    const schemes = withAutoChoices(use.schemes, this.catalog, use.settings);
    checkSettingsApply({ ...use, schemes, alsoInUse }, declarations);
    checkPinsApply(use.settings, declarations);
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
      checkLocation(choice, location);
      checkEncryption(choice, call.settings);
      call.settings.checkUsable(Object.keys(terms.config));
      const key = keyReadOnce(call.overridden, { ...terms.config, ...REGISTRY_WIDE });
      if (key !== undefined) {
        throw new CommError(
          "ERR_BAD_CONFIG",
          `${key} cannot be set for one call: it is read once, when the backend starts. ` +
            "Give it to initialize() or createRegistry().",
        );
      }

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
        loadDeviceMemory: this.#deviceSupport.loadDeviceMemory,
        peerProtocols: contributions.all("peerProtocol"),
        typePackages: contributions.all("valueTypes"),
        transportFamilies: contributions.transportFamilies,
      };
      return { backend, terms, context };
    });
  }

  async #choose(scheme: string, settings: Settings): Promise<Choice> {
    const verdict = await judge(scheme, this.catalog, settings);
    if ("error" in verdict) throw verdict.error;
    return verdict;
  }

  #refuseLateChange(keys: readonly string[]): void {
    const alreadyRead = this.#running.declarations
      .flatMap(({ protocols }) => [...protocols.values()])
      .map(({ config }) => config);
    if (this.#devices !== undefined) alreadyRead.push(GPU_SETTINGS);
    const key = alreadyRead.map((readAt) => keyReadOnce(keys, readAt)).find(Boolean);
    if (key === undefined) return;
    throw new CommError(
      "ERR_BAD_CONFIG",
      `${key} can no longer change: a backend's initializer has already read it. ` +
        "Call initialize() before the first connect() or listen(), or use createRegistry().",
    );
  }
}

/** Works down a list of protocols, and reports each one that had to be passed over. */
async function firstUsable<Result>(
  schemes: readonly string[],
  use: (scheme: string) => Promise<Result>,
): Promise<Result> {
  const passedOver: PassedOver[] = [];
  for (const scheme of schemes) {
    try {
      const result = await use(scheme);
      reportPassedOver(passedOver, `${scheme}://`);
      return result;
    } catch (error) {
      if (!isUnusableProtocol(error) && codeOf(error) !== "ERR_BAD_ADDRESS") throw error;
      passedOver.push({ choice: `${scheme}://`, error: error as CommError });
    }
  }
  throw noChoiceLeft(passedOver);
}
