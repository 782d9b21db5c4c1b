// For @commyard/ws, which runs on the same sockets. Outside semver, so it pins this package exactly.
export { Arrivals, peerOf } from "./arrivals.ts";
export { refuseUnderBun } from "./bun.ts";
export { watchPeerHost } from "./silent-host.ts";
export { describeSocket, socketOptions } from "./socket.ts";
export { explainSilentEnd } from "./tls/failures.ts";
export { connectSecurely, createSecureAcceptor, describeSecureSocket } from "./tls/secure.ts";
