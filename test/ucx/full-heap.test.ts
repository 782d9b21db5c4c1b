import { join } from "node:path";
import { expect, test } from "vitest";
import { compile } from "../gpu/compile.mjs";
import { Application } from "../support/application.ts";
import { everyUcx, repositoryRoot } from "../support/deps.ts";

const addon = join(compile({ "heap.node": new URL("full-heap.cc", import.meta.url) }), "heap.node");

const script = `
  const { initialize } = require("@commyard/core");
  const limits = () => require("node:fs").readFileSync("/proc/self/limits", "utf8");
  const before = limits();
  const page = require(process.argv[1]).lastPage.fill(7);
  initialize({ protocol: "ucxx" }).then(() => {
    console.log(page.every((byte) => byte === 7), limits() === before);
  });`;

test.each(everyUcx())(
  "loading UCX $version spares a heap that cannot grow",
  async ({ library }) => {
    const outcome = await new Application(repositoryRoot).run(
      process.execPath,
      ["--no-warnings", "-e", script, addon],
      { COMMYARD_UCX__LIBRARY: library, UCX_MEM_EVENTS: "y" },
    );
    expect(outcome).toMatchObject({ status: 0, stdout: "true true\n" });
  },
);
