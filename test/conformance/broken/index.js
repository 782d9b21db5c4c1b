// tcp:// with the one fault that `plugins.broken.fault` names.
import * as tcp from "@commyard/tcp";
import { faults } from "./faults.js";
import { withMemory } from "./memory.js";

/** `target` with some members replaced. */
function patched(target, patch) {
  const members = patch?.(target) ?? {};
  return new Proxy(target, {
    get(_target, name) {
      const member = members[name] ?? target[name];
      return typeof member === "function" ? member.bind(target) : member;
    },
  });
}

export function initialize({ config }) {
  const fault = faults[config.plugins.broken.fault];
  const sound = tcp.initialize();
  const spoil = (plain) => {
    const link = fault.hasMemory ? withMemory(plain) : plain;
    const start = (receiver) => link.start(patched(receiver, fault.receiver));
    return patched(
      patched(link, () => ({ start })),
      fault.link,
    );
  };
  const backend = {
    dial: async (request) => spoil(await sound.dial({ ...request, scheme: "tcp" })),
    listen: (request, accept, drop) =>
      sound.listen({ ...request, scheme: "tcp" }, (link) => accept(spoil(link)), drop),
  };
  fault.initialize?.();
  return patched(backend, fault.backend);
}
