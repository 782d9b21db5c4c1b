/** Makes this process answer the calls of peer.mjs, until the trial that started it ends. */
export function obey(commands) {
  async function answer({ id, name, argument }) {
    try {
      process.send({ id, result: await commands[name](argument) });
    } catch (error) {
      process.send({ id, error: `${error.code}: ${error.message}` });
    }
  }
  process.on("message", (command) => void answer(command));
  process.on("disconnect", () => process.exit());
  // Trials assert on warnings in their own process.
  process.removeAllListeners("warning");
}
