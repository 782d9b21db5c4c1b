// Runs the snippets that `startNode` in node-process.ts sends. It is copied into the application.
import assert from "node:assert/strict";
import { inspect } from "node:util";
import * as core from "@commyard/core";

const AsyncFunction = (async () => {}).constructor;

async function echo(comm) {
  for await (const message of comm) await comm.write(message);
}

async function answer({ id, code, variables }) {
  const scope = { core, assert, echo, ...variables };
  try {
    const snippet = new AsyncFunction(...Object.keys(scope), code);
    process.send({ id, value: await snippet(...Object.values(scope)) });
  } catch (error) {
    process.send({ id, error: inspect(error).slice(0, 4000) });
  }
}

process.on("message", (request) => void answer(request));
process.on("disconnect", () => process.exit());
