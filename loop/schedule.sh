#!/bin/sh
# Install, test or remove a schedule.
exec "$NIGHTSHIFT_HOME/bin/scaffold" schedule "$@"
