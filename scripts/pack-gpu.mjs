// Packs the GPU suite and benchmark, with Node and UCX, for a GPU host that has no network.
// Run through `npm run pack:gpu -- [FOLDER] [--baseline CHECKOUT]`, which sets up first.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { compileOtherAddon } from "../test/gpu/compile.mjs";
import { setUpPython } from "./setup/peers.mjs";
import { main, run, say } from "./setup/run.mjs";
import { once } from "./setup/stamps.mjs";
import { setUpUcx } from "./setup/ucx.mjs";
import { depsPath, root } from "./setup/workspace.mjs";

/** Other platforms' binaries, and the pointer to this machine's UCX, which would mislead the other. */
const LEFT_OUT = /^\/(node_modules|build\/(darwin|win32))$|libucp-path$/;

const DASK = ["dask", "distributed", "locket", "tblib", "tornado", "zict"];
const FOR_COMMYARD = [
  "msgpack",
  "msgspec",
  "ormsgpack",
  "pydantic",
  "pydantic_core",
  "annotated_types",
  "typing_extensions",
  "typing_inspection",
];
const FASTAPI = [
  "fastapi",
  "starlette",
  "annotated_doc",
  "anyio",
  "idna",
  "uvicorn",
  "click",
  "h11",
  "httptools",
];

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

function locate(name, dependent) {
  const candidates = createRequire(join(dependent, "package.json")).resolve.paths(name);
  return candidates.map((path) => join(path, name)).find(existsSync);
}

/** Writes `archive` from the files that `fill` puts in an empty folder. */
function writeArchive(archive, fill) {
  const folder = mkdtempSync(join(tmpdir(), "commyard-gpu-"));
  try {
    fill(folder);
    run("tar", ["-cJf", archive, "-C", folder, "."], { env: { XZ_OPT: "-3" } });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function copyMatching(from, to, pattern) {
  for (const name of readdirSync(from).filter((name) => pattern.test(name))) {
    cpSync(join(from, name), join(to, name), { verbatimSymlinks: true });
  }
}

function copyRuntime(folder, ucx) {
  const libraries = dirname(ucx.library);
  cpSync(process.execPath, join(folder, "bin/node"));
  copyMatching(join(ucx.prefix, "bin"), join(folder, "bin"), /^ucx_(perftest|info)$/);
  copyMatching(libraries, join(folder, "lib"), /^lib(uc[mpst]|gomp)\.so/);
  copyMatching(join(libraries, "ucx"), join(folder, "lib/ucx"), /_(cuda|cma)\.so/);
}

/** Copies the named packages, and all that they depend on, into `modules`. A second version nests. */
function copyPackages(names, dependent, modules, copied = new Map()) {
  for (const name of names) {
    const source = realpathSync(locate(name, dependent));
    if (copied.get(name) === source) continue;
    if (copied.has(name)) {
      copyPackages([name], dependent, join(modules, manifestOf(dependent).name, "node_modules"));
      continue;
    }
    copied.set(name, source);
    const filter = (path) => !LEFT_OUT.test(path.slice(source.length));
    cpSync(source, join(modules, name), { recursive: true, filter });
    const { dependencies = {}, optionalDependencies, peerDependencies } = manifestOf(source);
    const optional = Object.keys({ ...optionalDependencies, ...peerDependencies }).filter((it) =>
      locate(it, source),
    );
    copyPackages([...Object.keys(dependencies), ...optional], source, modules, copied);
  }
}

/** Makes `folder` an application that has every package of a checkout installed. */
function install(checkout, folder) {
  const names = Object.keys(manifestOf(checkout).dependencies).filter((name) =>
    name.startsWith("@commyard/"),
  );
  copyPackages(names, checkout, join(folder, "node_modules"));
  const dependencies = Object.fromEntries(names.map((name) => [name, "*"]));
  writeFileSync(
    join(folder, "package.json"),
    JSON.stringify({ private: true, type: "module", dependencies }),
  );
  const filter = (path) => !path.endsWith("__pycache__");
  const python = "python/commyard";
  cpSync(join(checkout, python), join(folder, python), { recursive: true, filter });
}

function copyBenchmarks(folder) {
  const [from, to] = [join(root, "bench"), join(folder, "bench")];
  cpSync(from, to, { recursive: true, filter: (path) => path !== join(from, "node_modules") });
  copyPackages(Object.keys(manifestOf(from).devDependencies), from, join(to, "node_modules"));
  // They import the harness by its path in a checkout.
  symlinkSync("node_modules/@commyard", join(folder, "packages"));
}

/** Copies the packages whose names match from the environment of `python`. */
function copyPythonPackages(python, names, folder) {
  const where = "import sysconfig; print(sysconfig.get_path('purelib'))";
  const installed = run(python, ["-c", where]).trim();
  const filter = (path) => !/\/(__pycache__|tests?)$/.test(path.slice(installed.length));
  for (const name of readdirSync(installed)) {
    if (!names.includes(name.split(/[-.]/)[0])) continue;
    cpSync(join(installed, name), join(folder, name), { recursive: true, filter });
  }
}

/** What a Python for machine learning lacks. */
function copyPythonLibraries(folder) {
  copyPythonPackages(setUpPython().python, DASK, join(folder, "dask"));
  run(process.execPath, [join(root, "bench/python/environment.mjs")]);
  const python = depsPath("python-bench/bin/python");
  // These have compiled parts, so run.sh offers them only to the same kind of Python.
  const tag = run(python, ["-c", "import sys; print(sys.implementation.cache_tag)"]).trim();
  copyPythonPackages(python, [...FOR_COMMYARD, ...FASTAPI], join(folder, tag));
  copyMatching(join(root, "test/support/python"), join(folder, "test/support/python"), /\.py$/);
}

function copyApplication(folder, baseline) {
  install(root, folder);
  if (baseline !== undefined) install(resolve(baseline), join(folder, "baseline"));
  copyBenchmarks(folder);
  copyPythonLibraries(folder);
  copyMatching(join(root, "test/gpu"), join(folder, "test/gpu"), /\.(mjs|py)$/);
  cpSync(compileOtherAddon(), join(folder, "test/gpu/other.node"));
}

await main(() => {
  const options = { baseline: { type: "string" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const bundle = resolve(positionals[0] ?? join(root, "release/gpu"));
  const ucx = setUpUcx();
  if (!ucx || !existsSync(join(dirname(ucx.library), "ucx/libuct_cuda.so.0"))) {
    throw new Error("the bundle needs a UCX built for CUDA, such as conda-forge's. Set UCX_HOME.");
  }
  mkdirSync(bundle, { recursive: true });
  const runtime = join(bundle, "runtime.tar.xz");
  const stamp = join(bundle, "runtime.json");
  if (!existsSync(runtime)) rmSync(stamp, { force: true });
  once(stamp, [process.version, ucx], () => {
    say(`packing Node ${process.version} and UCX ${ucx.version}`);
    writeArchive(runtime, (folder) => copyRuntime(folder, ucx));
  });
  writeArchive(join(bundle, "commyard.tar.xz"), (folder) =>
    copyApplication(folder, values.baseline),
  );
  cpSync(join(root, "scripts/pack/gpu-run.sh"), join(bundle, "run.sh"));
  console.log(`Copy ${bundle} to the GPU host, and run its run.sh there.`);
});
