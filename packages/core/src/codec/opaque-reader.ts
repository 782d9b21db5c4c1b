// This file lies as deep as the bundles do, so that its path to libraries.cjs holds from both.
import { loadOpaqueReader } from "../../libraries.cjs";
import type * as Reader from "./dask/reader/index.ts";

export const opaqueReader = loadOpaqueReader as () => typeof Reader;
