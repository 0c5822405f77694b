#!/bin/bash
# A lab host's user-data, which only loads the bundle. EC2 restarts an instance whose user-data
# changes, so a test pins every line but the comments. user-data.ts fills in the @WORDS@.
set -euo pipefail
# Until the cost guard is armed, any failure or hang ends in this. `shutdown +40` would need logind.
systemd-run --unit tunelab-unguarded /bin/sh -c 'sleep 2400 && systemctl poweroff'
role=@ROLE@ url=@URL@ region=@REGION@
export HOME=/root PATH=$PATH:/usr/local/bin:/snap/bin
cd "$(mktemp -d)"

fetch() {
  case $1 in
  s3://*)
    command -v aws >/dev/null || snap install aws-cli --classic
    aws s3 cp --region "$region" --only-show-errors "$1" "$2"
    ;;
  *) curl --fail --silent --show-error --max-time 120 --output "$2" "$1" ;;
  esac
}

# A new role can take minutes to be honoured.
for _ in {1..120}; do
  fetch "$url/bundle.tar.gz" bundle.tar.gz && break
  sleep 5
done
tar -xzf bundle.tar.gz --no-same-owner
bash userdata/provision/first-boot.sh "$role" "$url" "$region"
systemctl stop tunelab-unguarded.service
