"""The protocols, with no I/O: they reach the world only through a `Link` and a `Clock`."""
