import { delimiter } from "node:path";
import { kebabCase, key, mapKey, optionalKey } from "../schema.ts";
import { list, path, text, textOf, type SettingType } from "../setting-types.ts";

/** Both ends are included. */
export interface PortRange {
  readonly first: number;
  readonly last: number;
}

const portRange: SettingType<PortRange, string | number | PortRange> = {
  expects: "ports from 1 to 65535, lowest first, such as 9000-9100",
  jsonSchema: {
    anyOf: [
      { type: "string", pattern: "^\\d+(\\s*[-:]\\s*\\d+)?$" },
      { type: "integer", minimum: 1, maximum: 65_535 },
    ],
  },
  parse(raw) {
    const ends = raw as Partial<PortRange>;
    const written =
      typeof raw === "object" ? `${textOf(ends.first)}-${textOf(ends.last)}` : textOf(raw);
    const match = /^(\d+)(?:\s*[-:–]\s*(\d+))?$/.exec(written);
    const first = Number(match?.[1]);
    const last = Number(match?.[2] ?? first);
    return first >= 1 && first <= last && last <= 65_535 ? { first, last } : undefined;
  },
  format: ({ first, last }) => `${first}-${last}`,
};

export const protocolName: SettingType<string, string> = {
  ...text("a protocol's name, such as tcp"),
  // Dask's launchers take `tcp://` for `tcp`.
  parse: (raw) => /^([a-z](?:[a-z\d+.-]*[a-z\d])?)(?::\/\/)?$/.exec(textOf(raw).toLowerCase())?.[1],
};

const address = text("an address or a host, without spaces", /^\S+$/);

const paths = list(path);

/** One text may also separate its folders as PATH does. */
const searchPath: typeof paths = {
  ...paths,
  parse: (raw, origin) =>
    paths.parse(
      typeof raw === "string" ? raw.replaceAll(delimiter, ",").replace(/^,+|,+$/g, "") : raw,
      origin,
    ),
};

export const addressingKeys = {
  protocol: key(list(protocolName, { allowEmpty: false }), {
    default: "tcp",
    description: "The protocol for addresses without a scheme. A list is tried in order.",
    dask: ["distributed.comm.default-scheme"],
  }),
  backends: mapKey(text("a backend's name", /^\S+$/), {
    entryName: kebabCase,
    description: "Pins a protocol to one backend, as in `ucx: ucx-legacy`.",
  }),
  pluginPath: key(searchPath, {
    default: [],
    description: "Further folders of backends: a package, a folder of packages, or an npm prefix.",
  }),
  interface: key(list(text("an interface's name or a subnet")), {
    default: [],
    description: "Where to listen when the address has no host: names or subnets, best first.",
  }),
  portRange: optionalKey(portRange, {
    description: "The ports to try when the address has none, such as `9000-9100`.",
  }),
  contactAddress: optionalKey(address, {
    description: "What listeners advertise, when that is not what they bind.",
  }),
  schedulerAddress: optionalKey(address, {
    description: "The address of the scheduler or rendezvous to join.",
    dask: ["scheduler-address"],
  }),
  schedulerFile: optionalKey(path, {
    description: "The file in which the scheduler or rendezvous publishes its address.",
  }),
};
