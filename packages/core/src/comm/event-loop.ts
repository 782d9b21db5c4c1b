let holders = 0;
let anchor: NodeJS.Timeout | undefined;

/** Keeps the process alive until the matching release. Links never do: only users' waits count. */
export function holdEventLoop(): void {
  if (holders++ === 0) (anchor ??= setInterval(() => {}, 2 ** 30)).ref();
}

export function releaseEventLoop(): void {
  if (--holders === 0) anchor?.unref();
}
