export { platformTag } from "./addon/platform.ts";
