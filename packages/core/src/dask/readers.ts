// The entry of a CommonJS bundle. It has its own copy of what it imports from core, so it may use
// only code whose state is in its arguments or in `threadState`.
export { parsePythonLiteral } from "./config/python-literal.ts";
export { keepingEncryption, readDaskSettings } from "./config/settings.ts";
export { decodePayload, parseNodes, typeNameOf } from "./read-opaque.ts";
