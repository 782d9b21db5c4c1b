import { setImmediate } from "node:timers/promises";
import { collectGarbage } from "@commyard/core/internal";
import { expect, test } from "vitest";
import { Backlog } from "./backlog.ts";

test("calls that leave from behind a waiting one are let go, and the rest keep their order", async () => {
  const backlog = new Backlog();
  const left = [];
  for (let turn = 0; turn < 1000; turn++) {
    const call = { turn };
    backlog.add(call, "lane");
    if (turn % 400 === 0) continue;
    backlog.delete(call);
    left.push(new WeakRef(call));
  }
  await setImmediate();
  collectGarbage("major");
  expect(left.filter((call) => call.deref() !== undefined).length).toBeLessThan(10);
  for (const turn of [0, 400, 800]) {
    expect(backlog.heads()).toEqual([{ turn }]);
    backlog.delete(backlog.heads()[0]);
  }
});
