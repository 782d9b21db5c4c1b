"""shm://, as docs/shared-memory.md gives its wire."""
