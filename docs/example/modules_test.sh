#!/usr/bin/env bash
# Each module works alone, and brings no database, TLS or protobuf with it.
set -euxo pipefail
export HOME=$TEST_TMPDIR TMPDIR=$TEST_TMPDIR

[[ $(./route) == idle ]]
[[ $(./watch run -- echo 'error: the example') == *'error: the example'* ]]
grep -q /our/own/re2 watch
if grep -aoE 'libsqlite3|libpq|libprotobuf|BORINGSSL|OPENSSL_' route watch; then exit 1; fi
