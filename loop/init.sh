#!/bin/sh
# Set a repository up for its first night.
exec "$NIGHTSHIFT_HOME/bin/scaffold" init "$@"
