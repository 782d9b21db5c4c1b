import type { Frame } from "../contract.ts";
import { warn } from "../diagnostics.ts";
import { CommError } from "../errors.ts";
import type { CodecContext } from "./message.ts";

/** Why GPU data passes through host memory. */
export type StagingCause = keyof typeof CAUSES;

const CAUSES = {
  hostOnlyLink: "this protocol carries only host memory. Use ucx://, or shm:// on one host",
  noDeviceRoute:
    'its transports offer no direct route between the GPUs. Run "commyard doctor" on both hosts',
  unshareable:
    "CUDA IPC cannot export the wrapped memory, as with managed or stream-ordered memory. Have " +
    "it computed into DeviceBuffer.allocate(), or into memory from cuMemAlloc",
  noLocalDevice: 'this process has no usable GPU. Run "commyard doctor"',
  stagedByPeer:
    'the peer sent it from host memory. Use ucx:// or shm://, and run "commyard doctor" there',
  notInCOrder: "the array is not in C order. Send cupy.ascontiguousarray of it",
};

/** The causes that slow down a protocol which the user chose for its speed, unannounced. */
const SURPRISES: readonly StagingCause[] = ["noDeviceRoute", "unshareable", "notInCOrder"];

const linkStages = new WeakMap<CodecContext, boolean>();

/** Whether the link, though it takes GPU frames, copies them through the host itself. */
export function isStagedByLink(context: CodecContext): boolean {
  let stages = linkStages.get(context);
  if (stages === undefined) {
    stages = context.link.describe().stagesDevice === true;
    linkStages.set(context, stages);
  }
  return stages;
}

/** Throws if the settings forbid staging. */
export function admitStaging(context: CodecContext, cause: StagingCause): void {
  const subject = `GPU data on this ${context.scheme}:// comm`;
  if (context.config.require.includes("no-staging")) {
    throw new CommError(
      "ERR_TRANSPORT_REQUIRED",
      `"require: no-staging" forbids it, but ${subject} would pass through host memory: ` +
        `${CAUSES[cause]}.`,
    );
  }
  if (!SURPRISES.includes(cause)) return;
  warn({
    code: "COMMYARD_DEVICE_STAGED",
    subject: cause,
    message: `${subject} passes through host memory, which is far slower: ${CAUSES[cause]}.`,
  });
}

export function countStaged(
  context: CodecContext,
  { byteLength }: Frame,
  cause: StagingCause,
): void {
  if (byteLength > 0) admitStaging(context, cause);
  context.stagedBytes += byteLength;
}
