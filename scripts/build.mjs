// `npm run build`: the TypeScript alone. Plain tsc would leave the bundles stale.
import { compileTypeScript } from "./setup/packages.mjs";
import { main } from "./setup/run.mjs";

await main(async () => compileTypeScript());
