"""Calls and streams, as docs/call-protocol.md describes them."""
