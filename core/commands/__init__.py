"""The commands of `starlint`. Each module adds its own to the parser in `add_command`."""
