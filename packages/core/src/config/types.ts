import type { schema } from "./keys.ts";
import type { OptionsOf, ValuesOf } from "./schema.ts";

/**
 * The types of packages' own settings, by the name in the manifest. A package adds its own with
 * `declare module "@commyard/core/backend" { interface PluginConfig { pigeon: { flockSize: number } } }`.
 */
export interface PluginConfig {}

/** As `PluginConfig`, for keys that a package adds to a built-in section, by the section's name. */
export interface SectionConfig {}

type PluginValues = Readonly<Record<string, Readonly<Record<string, unknown>>>>;

/** A number may be a duration or a size, which code may also give as text. */
type OptionFor<Value> =
  | Value
  | (Value extends number | readonly string[] ? string : never)
  | (Value extends Readonly<Record<string, string>> ? Readonly<Record<string, unknown>> : never)
  | null
  | undefined;

type OptionsFor<Sections> = {
  readonly [Name in keyof Sections]?:
    | { readonly [Key in keyof Sections[Name]]?: OptionFor<Sections[Name][Key]> }
    | undefined;
};

type Joined<Base, Added> = {
  readonly [Name in keyof Base]: Name extends keyof Added ? Base[Name] & Added[Name] : Base[Name];
};

/** The effective settings. Durations are in milliseconds and sizes in bytes. */
export interface Config extends Joined<ValuesOf<typeof schema>, SectionConfig> {
  /** The keys that backends declare for themselves, by the backend's name. */
  readonly plugins: PluginValues & Readonly<PluginConfig>;
}

/**
 * Settings as code gives them. A duration is milliseconds or text such as `"30s"`; a size is bytes
 * or text such as `"64MiB"`. Null puts a key back to its default.
 */
export interface ConfigOptions extends Joined<OptionsOf<typeof schema>, OptionsFor<SectionConfig>> {
  readonly plugins?: (PluginValues & OptionsFor<PluginConfig>) | undefined;
}
