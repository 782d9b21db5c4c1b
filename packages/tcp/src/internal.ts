// For @commyard/ws, which runs on the same sockets. Outside semver.
export { Arrivals, peerOf } from "./arrivals.ts";
export { describeSocket, socketOptions } from "./socket.ts";
export { explainSilentEnd } from "./tls/failures.ts";
export { connectSecurely, createSecureAcceptor, describeSecureSocket } from "./tls/secure.ts";
