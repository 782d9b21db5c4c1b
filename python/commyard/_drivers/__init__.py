"""What waits for I/O and runs the program's code: a blocking loop, asyncio, and threads."""
