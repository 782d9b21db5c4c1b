import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Application } from "../support/application.ts";
import { repositoryRoot } from "../support/deps.ts";

test("the security page's commands make a secret and run a TLS cluster", async () => {
  const page = readFileSync(join(repositoryRoot, "docs/security.md"), "utf8");
  const script = [...page.matchAll(/^( *)```sh\n(.*?) *```/gms)]
    .map(([, indent, commands]) => commands.replaceAll(new RegExp(`^${indent}`, "gm"), ""))
    .join("");

  const application = new Application();
  const modules = join(application.directory, "node_modules");
  mkdirSync(join(modules, ".bin"), { recursive: true });
  symlinkSync(join(repositoryRoot, "node_modules/@commyard"), join(modules, "@commyard"));
  symlinkSync("../@commyard/cli/bin/commyard.js", join(modules, ".bin/commyard"));
  application.write("package.json", { dependencies: { "@commyard/tcp": "*" } });

  const env = { npm_config_offline: "true", npm_config_yes: "false" };
  const { status, stdout, stderr } = await application.run("sh", ["-ec", script], env);
  expect(stderr).not.toMatch(/Warning|ERR_/);
  expect(stdout).toContain(/launch .*# (.*)/.exec(script)![1]);
  expect(status).toBe(0);
});
