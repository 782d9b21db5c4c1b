// Most of a short-lived peer's cost is finding and compiling code. So it runs from one script, with
// V8's code cache from a peer that has already been through a connection.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build, stop } from "esbuild";
import { PEER_MAIN } from "./peer.mjs";

const LOADER = `
  const fs = require("node:fs");
  const cachedData = fs.existsSync("peer.cache") ? fs.readFileSync("peer.cache") : undefined;
  const source = fs.readFileSync("peer.js", "latin1");
  const script = new (require("node:vm").Script)(source, { filename: "peer.js", cachedData });
  if (script.cachedDataRejected) throw new Error("V8 rejected the code cache");
  globalThis.saveCodeCache = () => fs.writeFileSync("peer.cache", script.createCachedData());
  script.runInThisContext()(require);`;

/** Addons and manifests are found from the place of the file that asks. */
const keepPlace = ({ path }) => ({
  contents: readFileSync(path, "utf8").replaceAll(
    "import.meta.url",
    JSON.stringify(pathToFileURL(path)),
  ),
});

/** Gives a `main` for `startPeer`. Later peers start faster once one has run `saveCodeCache`. */
export async function bundlePeer() {
  await build({
    entryPoints: [PEER_MAIN],
    outfile: "peer.js",
    bundle: true,
    platform: "node",
    minifyWhitespace: true,
    supported: { "dynamic-import": false },
    banner: { js: '(function (require) { "use strict";' },
    footer: { js: "})" },
    plugins: [{ name: "place", setup: (it) => it.onLoad({ filter: /\.m?js$/ }, keepPlace) }],
  });
  await stop();
  writeFileSync("peer.cjs", LOADER);
  return resolve("peer.cjs");
}
