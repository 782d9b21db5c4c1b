// Applications outside the checkout that install commyard as its users do.
import { execFile } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { inject } from "vitest";
import { withSiblings } from "../../scripts/pack/manifests.mjs";
import { writeTarballs } from "../../scripts/pack/tarballs.mjs";
import { PNPM } from "../../scripts/setup/packages.mjs";
import { root } from "../../scripts/setup/workspace.mjs";

export interface Outcome {
  /** The exit code, or the name of the signal that ended the program. */
  status: number | string;
  stdout: string;
  stderr: string;
}

type Variables = Record<string, string | undefined>;

/** A new empty folder, removed when the test run ends. */
export const scratchDirectory = (name = "scratch") =>
  mkdtempSync(join(inject("scratchRoot"), `${name}-`));

/** Each package's tarball, by folder name ("core", "ucx-common"). Packed once in a test run. */
export async function tarballs(): Promise<Record<string, string>> {
  const release = join(inject("scratchRoot"), "release");
  if (!existsSync(release)) {
    const draft = scratchDirectory("release");
    await writeTarballs(draft);
    try {
      renameSync(draft, release);
    } catch (error) {
      // Another test file may have finished first.
      if (!existsSync(release)) throw error;
    }
  }
  return Object.fromEntries(
    readdirSync(release).map((file) => [
      file.replace(/^commyard-(?!\d)|-\d+\.\d+\.\d+.*$/g, ""),
      join(release, file),
    ]),
  );
}

/** Drops what `npm test` adds to the environment, through which the checkout would leak in. */
export function outsideEnvironment(): Variables {
  const leaks = /^(npm_(package|lifecycle|config_local_prefix)|INIT_CWD$|NODE_PATH$|VITEST)/;
  const path = process.env
    .PATH!.split(delimiter)
    .filter((entry) => !entry.includes("node_modules"));
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !leaks.test(name))),
    PATH: path.join(delimiter),
  };
}

export class Application {
  readonly directory: string;

  constructor(directory = scratchDirectory("application")) {
    this.directory = directory;
  }

  /** Writes a file, and returns its full path. Anything but a string is written as JSON. */
  write(name: string, content: unknown): string {
    const file = join(this.directory, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content, null, 2));
    return file;
  }

  /** Runs a program in the application's folder. Does not reject when the program fails. */
  run(program: string, args: string[], env: Variables = {}): Promise<Outcome> {
    const installs = ["npm", "npx"].includes(program) && !args.includes("--offline");
    const certificates = installs && { NODE_EXTRA_CA_CERTS: process.env.REGISTRY_CA_CERTS };
    const options = {
      cwd: this.directory,
      env: { ...outsideEnvironment(), ...certificates, ...env },
      timeout: 600_000,
      maxBuffer: 1 << 26,
    };
    return new Promise((resolve) => {
      execFile(program, args, options, (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.signal!) : 0, stdout, stderr }),
      );
    });
  }

  /** Like `run`, but gives stdout alone, and rejects with all the output when the program fails. */
  async output(program: string, args: string[], env?: Variables): Promise<string> {
    const { status, stdout, stderr } = await this.run(program, args, env);
    if (status === 0) return stdout;
    throw new Error(`${[program, ...args].join(" ")} ended with ${status}:\n${stdout}${stderr}`);
  }

  /** Runs source text as an ES module of the application. */
  node(source: string, env?: Variables): Promise<Outcome> {
    return this.run(process.execPath, [this.write(`main-${++scripts}.mjs`, source)], env);
  }

  /** Checks the types of `program` strictly, as a file of each of these names. */
  checkTypes(program: string, ...names: string[]): Promise<Outcome> {
    this.write("tsconfig.json", {
      compilerOptions: {
        strict: true,
        noEmit: true,
        module: "nodenext",
        types: ["node"],
        typeRoots: [join(root, "node_modules/@types")],
      },
      files: names.map((name) => this.write(name, program)),
    });
    return this.run(join(root, "node_modules/.bin/tsc"), []);
  }

  /** Runs the installed command. `--no` keeps npx from looking for it in the registry. */
  commyard(args: string[], env?: Variables): Promise<Outcome> {
    return this.run("npx", ["--no", "--offline", "--", "commyard", ...args], env);
  }
}

let scripts = 0;

/** Installs the tarballs of `packages` (folder names; all by default) in a new application. */
export async function createApplication(
  options: {
    packages?: string[];
    manager?: "npm" | "pnpm";
    /** More dependencies, as in package.json. */
    dependencies?: Record<string, string>;
  } = {},
): Promise<Application> {
  const all = await tarballs();
  const wanted = options.packages ?? Object.keys(all);
  const scoped = withSiblings(wanted.filter((name) => name !== "commyard"));
  const specifiers = Object.fromEntries(
    scoped.map((name) => [`@commyard/${name}`, `file:${all[name]}`]),
  );
  if (wanted.includes("commyard")) specifiers.commyard = `file:${all.commyard}`;
  const application = new Application();
  application.write("package.json", {
    name: "application",
    private: true,
    type: "module",
    dependencies: { ...specifiers, ...options.dependencies },
  });
  const install = ["install", "--prefer-offline", "--ignore-scripts"];
  if (options.manager === "pnpm") await application.output("npx", ["--yes", PNPM, ...install]);
  else await application.output("npm", [...install, "--no-audit"]);
  return application;
}
