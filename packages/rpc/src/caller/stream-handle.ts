import type { StreamReceiver } from "../stream-receiver.ts";

const dropped = new FinalizationRegistry<StreamReceiver>((receiver) => void receiver.return());

/**
 * What the program holds of a stream. The comm holds only the receiver, so once the handle is
 * garbage nobody can read the stream any more, and it is cancelled.
 */
export function streamHandle(
  receiver: StreamReceiver,
): AsyncIterableIterator<unknown> & AsyncDisposable {
  const handle: AsyncIterableIterator<unknown> & AsyncDisposable = {
    next: () => receiver.read(handle),
    return: () => receiver.return(),
    [Symbol.asyncIterator]: () => handle,
    [Symbol.asyncDispose]: () => receiver[Symbol.asyncDispose](),
  };
  dropped.register(handle, receiver);
  return handle;
}
