#!/usr/bin/env bash
# Cargo's wrapper for this package. It builds the release page for size, which a profile cannot ask of one binary alone.
if [[ " $* " = *" --crate-name app "* && " $* " = *" -C lto"* ]]; then
  exec "$@" -C opt-level=z
fi
exec "$@"
