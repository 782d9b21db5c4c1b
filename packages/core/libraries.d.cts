import type * as Yaml from "js-yaml";
import type * as Msgpackr from "msgpackr";
import type * as ResolveExports from "resolve.exports";
import type { DependencyContainer } from "tsyringe";

export function loadMsgpackr(): typeof Msgpackr;
export function loadResolveExports(): typeof ResolveExports;
export function loadRootContainer(): DependencyContainer;
export function loadYaml(): typeof Yaml;
