// An HTTP server in front of a scikit-learn model: PYTHON=python3 node server.mjs [PORT]
//   POST /predict         64 pixels from 0 to 16, as a JSON list
//   GET  /train?epochs=N  a line of JSON after each epoch
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { spawnServer } from "@commyard/rpc";

const python = process.env.PYTHON ?? "python3";
const model = await spawnServer(python, [join(import.meta.dirname, "model.py")]);

async function* lines(items) {
  for await (const item of items) yield `${JSON.stringify(item)}\n`;
}

async function answer(request, response, signal) {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  if (pathname === "/predict") {
    const pixels = Float32Array.from(await json(request));
    const result = await model.call("predict", { pixels }, { signal, timeoutMs: 60_000 });
    response.end(JSON.stringify(result));
  } else if (pathname === "/train") {
    const epochs = Number(searchParams.get("epochs") ?? 10);
    await pipeline(lines(model.stream("train", { epochs }, { signal })), response);
  } else {
    response.writeHead(404).end();
  }
}

const server = createServer((request, response) => {
  // When the HTTP client leaves, Python stops working for it.
  const client = new AbortController();
  response.on("close", () => client.abort());
  answer(request, response, client.signal).catch((error) => {
    if (response.headersSent) return response.destroy();
    const isModelsFault = ["ERR_COMM_CLOSED", "ERR_CALL_TIMEOUT", "ERR_SPAWN_FAILED"].includes(
      error.code,
    );
    response.writeHead(isModelsFault ? 503 : 400).end(error.message);
  });
});

server.listen(Number(process.argv[2] ?? 8000), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port} (model process ${model.pid})`);
});
