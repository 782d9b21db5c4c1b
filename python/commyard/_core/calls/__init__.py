"""The call protocol of docs/call-protocol.md."""
