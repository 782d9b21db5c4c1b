import { key } from "../schema.ts";
import { duration, list } from "../setting-types.ts";
import { protocolName } from "./addressing.ts";

export const autoKeys = {
  auto: {
    order: key(list(protocolName), {
      default: [],
      description:
        "The protocols that `auto://` tries first, in this order. The others follow by rank.",
    }),
    exclude: key(list(protocolName), {
      default: [],
      description: "The protocols that `auto://` must not end on.",
    }),
    probeTimeout: key(duration(), {
      default: "5s",
      description: "How long `auto://` gives one candidate to start and connect.",
    }),
  },
};
