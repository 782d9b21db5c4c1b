/** GPU memory that a link reads or fills. It stays valid while this object is reachable. */
export interface DeviceFrame {
  readonly pointer: bigint;
  readonly byteLength: number;
  /** Names the memory to another process on this host, if CUDA IPC can share it (1.1). */
  ticket?(): Uint8Array | undefined;
  /** Fills a frame from `allocateDevice` with the memory that the peer's ticket names (1.1). */
  copyFrom?(ticket: Uint8Array): Promise<void>;
  /**
   * A host copy of an outgoing frame, for a peer that turns out unable to take it directly (1.1).
   * It counts as staged, and is valid until the send settles.
   */
  stage?(): Promise<Uint8Array>;
}

/** The process-wide record of CUDA contexts, as a backend's initializer sees it. */
export interface CudaTracker {
  /**
   * Makes the assigned device's context and leaves it current on this thread. Call it before
   * starting a library that looks for one. `reason` names the setting that asks for CUDA.
   * Without a GPU it warns, or rejects if `cuda.create-context` is on.
   */
  ensureContext(reason: string): Promise<void>;
}

/** The method by which the codec recognises a GPU array and borrows its memory. */
export const LEASE_DEVICE_ARRAY: unique symbol = Symbol.for("commyard.lease-device-array.v1");

/** The method that gives another array with the values that this one has now. */
export const SNAPSHOT_DEVICE_ARRAY: unique symbol = Symbol.for("commyard.snapshot-device-array.v1");

export interface DeviceLayout {
  /** A NumPy type string, such as `<f4`. */
  readonly dtype: string;
  readonly shape: readonly number[];
}

export interface DeviceArray extends DeviceLayout {
  /** Throws if the array was disposed. */
  [LEASE_DEVICE_ARRAY](): DeviceLease;
  /** With `transfer`, it disposes of this array and needs no copy. */
  [SNAPSHOT_DEVICE_ARRAY]?(transfer: boolean): DeviceArray & Disposable;
}

/** Keeps a GPU array's memory alive, even if it is disposed, until `release`. */
export interface DeviceLease extends DeviceFrame {
  /** False for memory that CUDA IPC cannot export, which a link would copy through the host. */
  readonly shareable: boolean;
  /** Waits for work queued on the array's stream. Returns nothing if there is none. */
  ready(): Promise<void> | undefined;
  copyTo(host: Uint8Array): Promise<void>;
  release(): void;
}

/** Where received GPU frames go. */
export interface DeviceMemory {
  allocate(byteLength: number): Promise<DeviceFrame>;
  /** Turns a filled frame from `allocate` into the value that the user reads. */
  adopt(frame: DeviceFrame, layout: DeviceLayout): DeviceArray;
  upload(host: Uint8Array, layout: DeviceLayout): Promise<DeviceArray>;
  download(frame: DeviceFrame, host: Uint8Array): Promise<void>;
}

/** Loads GPU support at first need. Gives nothing, after a warning, where there is no GPU. */
export type DeviceMemoryLoader = () => Promise<DeviceMemory | undefined>;
