import type { CommError } from "../errors.ts";

/** How a comm ended, as its reads and writes are told. */
export class Ending {
  readonly error: CommError;
  /** Somebody closed the comm, so an iterator ends where a read would reject. */
  readonly clean: boolean;
  #reported = false;

  constructor(error: CommError, clean: boolean) {
    this.error = error;
    this.clean = clean;
  }

  /** Whether some caller has been given the error. */
  get reported(): boolean {
    return this.#reported;
  }

  report(): CommError {
    this.#reported = true;
    return this.error;
  }
}
