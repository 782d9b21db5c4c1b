import { type Address, parseAddress } from "../address/address.ts";
import type { Comm, CommHandler, Listener } from "../comm/types.ts";
import { type ConfigOptions, loadSettings, type Settings } from "../config/index.ts";
import type { Backend } from "../contract.ts";
import { warn } from "../diagnostics.ts";
import { bind } from "../dial/bind.ts";
import { bounded, holdEventLoop, releaseEventLoop } from "../waits.ts";
import { Dialer } from "../dial/dial.ts";
import {
  isUnusableProtocol,
  noChoiceLeft,
  type PassedOver,
  reportPassedOver,
  type Route,
} from "../dial/route.ts";
import { CommError } from "../errors.ts";
import { findApplication } from "./application.ts";
import { Catalog, type Declaration } from "./catalog.ts";
import {
  checkPinsApply,
  checkSettingsApply,
  keyReadOnce,
  type ProtocolUse,
  REGISTRY_WIDE,
} from "./conflicts.ts";
import { Services } from "./container.ts";
import { type CallSettings, checkCallOptions, settingsForCall } from "./options.ts";
import { type Choice, judge, type Verdict } from "./resolver.ts";
import { checkEncryption, parseProtocols, schemesFor } from "./scheme.ts";
import { changedKeys } from "./setting-keys.ts";
import { startBackend } from "./start-backend.ts";
import type {
  CallOptions,
  ConnectOptions,
  InitializeOptions,
  ListenOptions,
  Registry,
  RegistryOptions,
  Resolution,
} from "./types.ts";

/** Making a CUDA context and a large pool can take many seconds. */
const SHORTEST_START_DEADLINE_MS = 60_000;

/** A `Registry`, and what the command and sibling packages need beyond it. */
export class BackendRegistry implements Registry {
  readonly catalog: Catalog;
  readonly #options: RegistryOptions;
  readonly #services: Services;
  /** What `initialize` calls have added to the options, oldest first. */
  readonly #laterConfig: ConfigOptions[] = [];
  #settings: Settings | undefined;
  /** Each initializer's one run, kept whether it worked or not. */
  readonly #started = new Map<Declaration, Promise<Backend>>();

  constructor(options: RegistryOptions = {}) {
    checkCallOptions("createRegistry", options);
    this.#options = options;
    this.catalog = new Catalog(findApplication(options.root), options.discover ?? true);
    this.#services = new Services(
      () => this.settings,
      (name) => this.catalog.importPackage(name),
    );
  }

  /** Read at first use, so that backends registered before then can have keys of their own. */
  get settings(): Settings {
    return (this.#settings ??= this.#laterConfig.reduce(
      (settings, config) => settings.with(config),
      loadSettings({
        root: this.catalog.application.root,
        options: this.#options.config,
        env: this.#options.env,
        plugins: this.catalog.pluginSettings,
      }),
    ));
  }

  register(manifest: unknown, backend: unknown): void {
    if (this.catalog.register(manifest, backend).settings) this.#settings = undefined;
  }

  /** As `resolve`, but a failure comes back as a value, with the candidates. */
  async judge(protocol: string): Promise<Verdict> {
    const [scheme = protocol] = parseProtocols(protocol) ?? [];
    return judge(scheme, this.catalog, this.settings);
  }

  async resolve(protocol?: string): Promise<Resolution> {
    const schemes = schemesFor(undefined, parseProtocols(protocol), this.settings);
    return firstUsable(
      schemes,
      async (scheme) => (await this.#choose(scheme, this.settings)).resolution,
    );
  }

  async initialize(options: InitializeOptions = {}): Promise<Resolution> {
    checkCallOptions("initialize", options);
    const settings = this.settings.with(options.config);
    const overridden = changedKeys(this.settings, settings);
    const schemes = schemesFor(undefined, parseProtocols(options.protocol), settings);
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
      await this.start(choice.declaration, options.signal);
      return choice.resolution;
    });
  }

  async connect(address: string | readonly string[], options: ConnectOptions = {}): Promise<Comm> {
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
      return await new Dialer(targets, call.config.timeouts.connect, options.signal).connect();
    } finally {
      releaseEventLoop();
    }
  }

  async listen(
    address: string | number,
    handler: CommHandler,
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
      handler,
      call,
      options,
    );
  }

  /** Runs a backend's initializer, or joins the run that another call began. */
  start(declaration: Declaration, signal?: AbortSignal): Promise<Backend> {
    const timeoutMs = Math.max(this.settings.config.timeouts.connect, SHORTEST_START_DEADLINE_MS);
    return bounded(() => this.#started.get(declaration) ?? this.#beginStart(declaration), {
      operation: `Starting the backend ${declaration.label}`,
      signal,
      timeoutMs,
      timeoutError: () =>
        new CommError(
          "ERR_BACKEND_UNAVAILABLE",
          `The backend ${declaration.label} did not finish initializing in ${timeoutMs} ms. ` +
            'Run "commyard doctor", or raise timeouts.connect.',
        ),
    });
  }

  #beginStart(declaration: Declaration): Promise<Backend> {
    let initializerRan = false;
    const run = startBackend(declaration, this.#services, () => (initializerRan = true));
    this.#started.set(declaration, run);
    // What failed on the way there, such as a GPU that was full, may work at the next call.
    run.catch(() => initializerRan || this.#started.delete(declaration));
    return run;
  }

  /** Settles a call's settings, and refuses those that contradict its addresses. */
  #plan(addresses: readonly Address[], options: ConnectOptions & ListenOptions): CallSettings {
    const call = settingsForCall(this.settings, options);
    const asked = parseProtocols(options.protocol);
    const schemes = addresses.flatMap(({ scheme }) => schemesFor(scheme, asked, call.settings));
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
    const alsoInUse = [...this.#started.keys()].flatMap(({ protocols }) => [...protocols.keys()]);
    const { declarations } = this.catalog;
    checkSettingsApply({ ...use, alsoInUse }, declarations);
    checkPinsApply(use.settings, declarations);
  }

  #openRoute(address: Address, call: CallSettings, options: CallOptions): Promise<Route> {
    const schemes = schemesFor(address.scheme, parseProtocols(options.protocol), call.settings);
    return firstUsable(schemes, async (scheme) => {
      const choice = await this.#choose(scheme, call.settings);
      const { declaration, terms, resolution } = choice;
      checkEncryption(choice, call.settings);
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
      const { loadDeviceMemory } = this.#services.devices;
      const context = {
        backendName: declaration.name,
        scheme,
        config: call.config,
        features: options.features ?? {},
        loadDeviceMemory,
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
    const alreadyRead = [...this.#started.keys()]
      .flatMap(({ protocols }) => [...protocols.values()])
      .map(({ config }) => config);
    if (this.#services.hasDevices) alreadyRead.push(REGISTRY_WIDE);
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
      if (!isUnusableProtocol(error)) throw error;
      passedOver.push({ choice: `${scheme}://`, error });
    }
  }
  throw noChoiceLeft(passedOver);
}
