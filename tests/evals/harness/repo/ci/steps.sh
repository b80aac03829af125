#!/bin/sh
# CI runs this on each push.
set -e
python3 check.py
python3 ci/no_prints.py
