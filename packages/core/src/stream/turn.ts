/**
 * A link moves this much of a large message in one turn of the event loop. While the peer keeps up,
 * one system call could otherwise move all of it, and timers and other sockets would wait.
 */
export const TURN_BYTES = 2 * 2 ** 20;

/** The same for small messages, of which one turn's reads could otherwise bring 60,000. */
export const TURN_MESSAGES = 1024;
