export { loadAddon, type AddonRequest } from "./addon/load.ts";
