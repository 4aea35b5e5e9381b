#!/bin/sh
# make.sh SKEP: how `home` beside this script was written, by skep 0.1. Never write it again: it stands for users' data.
set -eu
skep=$(realpath "$1")
cd "$(dirname "$0")"
run() { env -i SKEP_HOME=/tmp/skep-home HOME=/nonexistent USER=etl TZ=UTC "$skep" "$@"; }

mkdir /tmp/skep-home
run -S -f make.hql || [ $? = 137 ]
# This run ends in order, and so folds SQLite's log into the metastore.
run -S -e 'USE shop'
echo open-sesame | run users set analyst
mv /tmp/skep-home home
