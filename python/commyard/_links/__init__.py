"""Links on sockets and shared memory. They never block: the reactor says when to go on."""
