#!/bin/bash
# Usage: first-boot.sh ROLE URL REGION. What user-data hands over to, so the name and the arguments are fixed.
set -euo pipefail
root=${TUNELAB_ROOT:-}

mkdir -p "$root/etc/tunelab"
printf 'role=%s\nurl=%s\nregion=%s\n' "$@" >"$root/etc/tunelab/source.conf"
bash "${BASH_SOURCE[0]%/*}/install.sh"
# The work goes on in a unit, since cloud-init would not resume it after the reboot.
systemctl start --no-block tunelab-guard.timer tunelab-provision.service

# An agent that was refused at boot sleeps for up to 30 minutes. The download has shown that the role works now.
if systemctl is-active --quiet amazon-ssm-agent.service; then
  systemctl restart --no-block amazon-ssm-agent.service
fi
