import { expect, test } from "vitest";
import { checkTakesTasks } from "./versions.ts";

test.each(["2025.2.0", "2025.10.0", "2026.8.1"])("tasks go to distributed %s", (version) => {
  expect(() => checkTakesTasks(version, false)).not.toThrow();
});

test.each(["2022.12.1", "2025.1.0", "2026.10.0", "0+unknown"])(
  "distributed %s is refused by name",
  (version) => {
    expect(() => checkTakesTasks(version, false)).toThrow(
      `"${version}", and tasks from Node need 2025.2 to 2026.8`,
    );
  },
);

test("allowNewerDask admits a newer release, and no older one", () => {
  expect(() => checkTakesTasks("2027.1.0", true)).not.toThrow();
  expect(() => checkTakesTasks("2025.1.0", true)).toThrow("Upgrade Dask");
});
