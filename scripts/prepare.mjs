// For `npm install git+…`: npm clones the repository, installs its dependencies, runs this and packs
// the root package, which holds the others as `file:` dependencies.
import { makePublishable } from "./pack/publishable.mjs";
import { buildAddons } from "./setup/addons.mjs";
import { compileTypeScript } from "./setup/packages.mjs";
import { main, say } from "./setup/run.mjs";

// Package managers also run `prepare` in a checkout, whose manifests must stay as they are. npm sets
// this variable in its throwaway clone alone.
if (process.env._PACOTE_NO_PREPARE_) {
  await main(async () => {
    compileTypeScript();
    // tcp:// must install without them; the packages with addons then name `commyard build-native`.
    await buildAddons({ strict: false }).catch((error) => say(error.message));
    makePublishable("packages");
  });
}
