"""shm://, as docs/shared-memory.md describes it."""
