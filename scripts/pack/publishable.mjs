import { cpSync, existsSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ADDONS } from "../setup/addons.mjs";
import { packageFolders } from "../setup/packages.mjs";
import { root } from "../setup/workspace.mjs";
import { editManifest, isSibling, manifestIn, withSiblings } from "./manifests.mjs";

/** What every package takes from the root's package.json, where that has it. */
const INHERITED = ["keywords", "author", "license", "homepage", "bugs", "repository"];

function completeMetadata(manifest, folder) {
  const project = manifestIn(root);
  for (const field of INHERITED) manifest[field] ??= project[field];
  if (manifest.repository?.url) manifest.repository.directory = `packages/${folder}`;
  // A scoped package is private unless it says otherwise.
  manifest.publishConfig = { access: "public" };
  // For tools that do not read `exports`.
  manifest.main = manifest.exports["."].default;
  manifest.types = manifest.exports["."].types;
  delete manifest.devDependencies;
}

/**
 * pnpm asks the registry for a dependency even when it is given that package's tarball, but takes a
 * peer from the application. As peers, siblings are also installed once.
 */
function makeSiblingsPeers(manifest) {
  for (const [name, version] of Object.entries(manifest.dependencies ?? {})) {
    if (!isSibling(name)) continue;
    (manifest.peerDependencies ??= {})[name] = version;
    delete manifest.dependencies[name];
  }
}

/**
 * npm fails with ERESOLVE when two packages, such as `commyard` and the command's, have the same
 * optional peer and the registry lacks it. For pnpm and Yarn, `peerDependenciesMeta` alone declares it.
 */
function hideOptionalSiblingsFromNpm({ peerDependencies, peerDependenciesMeta = {} }) {
  for (const name of Object.keys(peerDependenciesMeta).filter(isSibling)) {
    delete peerDependencies[name];
  }
}

function readmeOf({ name, description, version }, folder) {
  const isHeld = name in manifestIn(join(root, "packages/commyard")).dependencies;
  const tarballs = withSiblings([folder]).map((each) => `./commyard-${each}-${version}.tgz`);
  return `# ${name}

${description}.

This is a part of commyard, which carries messages and calls between Node and Python processes.
${
  isHeld
    ? "The `commyard` package already holds it. To install it without the rest:"
    : "Add it to the `commyard` package, with the parts that it builds on:"
}

\`\`\`sh
npm install ${tarballs.join(" ")}
\`\`\`

Keep all parts at one version. The manual is in the \`commyard\` package: its README, and \`docs/\`.
`;
}

/** Turns the copies of the packages under `packages` into what users install. */
export function makePublishable(packages) {
  for (const folder of packageFolders().map((path) => basename(path))) {
    editManifest(join(packages, folder), (manifest) => {
      completeMetadata(manifest, folder);
      if (!isSibling(manifest.name)) return;
      makeSiblingsPeers(manifest);
      hideOptionalSiblingsFromNpm(manifest);
      writeFileSync(join(packages, folder, "README.md"), readmeOf(manifest, folder));
    });
  }
  // What `commyard build-native` compiles.
  for (const [addon, folder] of Object.entries(ADDONS)) {
    for (const entry of ["CMakeLists.txt", "exports.map", "common", addon]) {
      const source = join(root, "native", entry);
      const target = join(packages, folder, "native", entry);
      if (existsSync(source)) cpSync(source, target, { recursive: true });
    }
  }
}
