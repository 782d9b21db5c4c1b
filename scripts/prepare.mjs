// For `npm install git+…`: npm clones the repository, installs its dependencies, runs this and packs
// the root package, which holds the others as `file:` dependencies.
import { addNativeSources } from "./pack/native-sources.mjs";
import { buildAddons } from "./setup/addons.mjs";
import { compileTypeScript } from "./setup/packages.mjs";
import { main } from "./setup/run.mjs";

// Package managers also run `prepare` in a checkout, where set-up does this work. npm sets
// this variable in its throwaway clone alone.
if (process.env._PACOTE_NO_PREPARE_) {
  await main(async () => {
    compileTypeScript();
    await buildAddons();
    addNativeSources("packages");
  });
}
