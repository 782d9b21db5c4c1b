import { once } from "node:events";
import type { ChildOrders } from "./child.ts";
import { roles } from "./roles.ts";
import { Subject } from "./subject.ts";

const [orders] = (await once(process, "message")) as [ChildOrders];
process.on("disconnect", () => process.exit(1));
// Only the backend and the role may decide when this process ends.
process.channel?.unref();

await roles[orders.role]({
  start: () => Subject.start(orders.subject),
  report: (report) => void process.send?.(report),
  argument: orders.argument ?? "",
});
