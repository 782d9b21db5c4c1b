#!/usr/bin/env node
await (await import("../dist/index.js")).run(process.argv);
