import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { repositoryRoot } from "./support/deps.ts";

const read = (file) => readFileSync(join(repositoryRoot, file), "utf8");
const filesUnder = (folder) =>
  readdirSync(join(repositoryRoot, folder), { recursive: true, encoding: "utf8" }).map(
    (it) => `${folder}/${it}`,
  );
const pages = ["README.md", "CONTRIBUTING.md", ...filesUnder("docs")].filter((file) =>
  file.endsWith(".md"),
);

async function runExample(source) {
  const args = ["--input-type=module", "--eval", source];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, {
    cwd: repositoryRoot,
    env: { ...process.env, FORCE_COLOR: undefined },
  });
  expect(stderr).toBe("");
  return stdout.trimEnd().split("\n");
}

test("the README's example prints what its comments say, and runs over tcp:// too", async () => {
  const examples = [...read("README.md").matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
  expect(examples).toHaveLength(1);
  const promised = [...examples[0].matchAll(/console\.log\(.*\/\/ (.*)/g)].map(([, line]) => line);
  expect(await runExample(examples[0])).toEqual(promised);
  expect(await runExample(examples[0].replace("ucx://", "tcp://"))).toEqual([
    promised[0],
    "tcp [ 'tcp' ]",
  ]);
});

test("every error code, warning code and channel is in the manual", () => {
  const sources = readdirSync(join(repositoryRoot, "packages"))
    .flatMap((name) => filesUnder(`packages/${name}/src`))
    .filter((file) => /(?<!\.test)\.ts$/.test(file))
    .map(read)
    .join("\n");
  const found = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);
  const names = [
    ...found(read("packages/core/src/errors.ts"), /\| "(ERR_\w+)"/g),
    ...found(sources, /code: .*?"(COMMYARD_\w+)"/g),
    ...found(sources, /channel\("(commyard:[\w:-]+)"/g),
  ];
  const manual = pages.map(read).join("\n");
  expect(names.length).toBeGreaterThan(40);
  expect(names.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
});

test.each(pages)("the links of %s lead somewhere", (page) => {
  const broken = [...read(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
    ([, path, anchor]) => {
      const target = path === "" ? page : join(dirname(page), path);
      if (!existsSync(join(repositoryRoot, target))) return true;
      if (anchor === "") return false;
      const slugs = [...read(target).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, "")
          .replaceAll(" ", "-"),
      );
      return !slugs.includes(anchor);
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
