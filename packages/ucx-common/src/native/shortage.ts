// UCX has one status for many causes, and names the resource that ran out only in its log.
import { CommError } from "@commyard/core/backend";

const DESCRIPTORS = {
  sign: /Too many open files|maximal number of files/,
  name: "file descriptors",
  fix: 'Close some, or raise "ulimit -n".',
};

/** The more particular signs come first. */
const RESOURCES = [
  DESCRIPTORS,
  {
    sign: /shmget.*No space left/,
    name: "SysV shared-memory segments",
    fix: '"ipcs -m" lists them; the limits are kernel.shmmni and kernel.shmall.',
  },
  {
    sign: /No space left|Not enough memory to write/,
    name: "space in /dev/shm",
    fix: "Free some, or mount it with a larger size.",
  },
  {
    sign: /Cannot allocate memory|Out of memory|bad_alloc|failed to map segment/,
    name: "memory or address space",
    fix: 'Free some, or raise "ulimit -v".',
  },
];

function exhausted({ name, fix }: typeof DESCRIPTORS, detail: string, cause?: unknown): CommError {
  const message = `UCX has run out of ${name}: ${detail}. ${fix}`;
  return new CommError("ERR_RESOURCE_EXHAUSTED", message, cause === undefined ? {} : { cause });
}

/** The error for a failure whose `account` shows that a resource ran out, if it does. */
export function shortageIn(account: string, cause: unknown): CommError | undefined {
  const resource = RESOURCES.find(({ sign }) => sign.test(account));
  return resource && exhausted(resource, account, cause);
}

export function outOfDescriptors(detail: string): CommError {
  return exhausted(DESCRIPTORS, detail);
}

/**
 * Checked before a connection is begun: UCX opens its sockets one by one, and handles a failure
 * half-way badly. native/ucx/socket_guard.cc has the same number for those that it accepts.
 */
export const DESCRIPTORS_PER_CONNECTION = 8;
