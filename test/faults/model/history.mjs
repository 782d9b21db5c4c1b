// One file to which all processes of a session append. It orders their events, and survives a kill.
import { openSync, readFileSync, writeSync } from "node:fs";

export function recorder(path) {
  const file = openSync(path, "a");
  return (event, id, details) =>
    void writeSync(file, `${JSON.stringify({ event, id, pid: process.pid, ...details })}\n`);
}

export class History {
  /** Each has its place in this list as `at`. */
  events = [];
  #byId = new Map();
  #file;
  #partLine = "";

  constructor(path) {
    this.record = recorder(path);
    this.#file = openSync(path, "r");
  }

  /** Reads what has been appended since the last time. */
  update() {
    const lines = (this.#partLine + readFileSync(this.#file, "latin1")).split("\n");
    this.#partLine = lines.pop();
    for (const line of lines) {
      // A kill can cut a line short, and the next event then follows on the same line.
      const event = JSON.parse(line.slice(line.lastIndexOf('{"event":')));
      event.at = this.events.push(event) - 1;
      this.#byId.set(event.id, [...this.about(event.id), event]);
    }
  }

  about(id) {
    return this.#byId.get(id) ?? [];
  }

  find(name, id) {
    return this.about(id).find(({ event }) => event === name);
  }

  all(name) {
    return this.events.filter(({ event }) => event === name);
  }
}
