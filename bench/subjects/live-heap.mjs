// Stands for the rest of an application: about 30 MB of objects that every full collection must mark.
globalThis.liveHeap = Array.from({ length: 200_000 }, (_, id) => ({
  id,
  name: `item ${id}`,
  tags: [id],
}));
