import { schema } from "../../packages/core/src/config/keys.ts";
import { defaultsOf } from "../../packages/core/src/config/schema.ts";
import type { Config } from "../../packages/core/src/config/types.ts";

export const defaultConfig = defaultsOf({ ...schema, plugins: {} }) as Config;
