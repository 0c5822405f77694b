#!/bin/bash
# Makes the Debian image boot and network as Amazon Linux 2023 does.
set -euo pipefail

# amazon-ec2-net-utils reads the instance's facts from files, and so never asks a metadata address.
library=/usr/share/amazon-ec2-net-utils/lib.sh
sed -i 's|imds_endpoints=(.*)|imds_endpoints=(file:///usr/share/instance)|' "$library"
if grep -E '169\.254\.169\.254|fd00:ec2' "$library"; then exit 1; fi
mac=52:54:00:77:00:02
interface=/usr/share/instance/meta-data/network/interfaces/macs/$mac
mkdir -p "$interface" /usr/share/instance/api
echo token >/usr/share/instance/api/token
echo "$mac" >/usr/share/instance/meta-data/mac
echo 0 >"$interface/device-number"
echo eni-0123456789abcdef0 >"$interface/interface-id"
echo 10.77.0.2 >"$interface/local-ipv4s"
sed -i 's/ixgbevf/e1000e/; /^MTUBytes/d' /usr/lib/udev/rules.d/99-vpc-policy-routes.rules \
  /usr/lib/systemd/network/80-ec2.network
systemctl enable systemd-networkd.service
systemctl disable tuned.service

# SELinux is permissive. Labelling at the first boot would take minutes under emulation.
sed -i 's/apparmor=0/security=selinux/' /etc/default/grub /boot/grub/grub.cfg
grep -qx SELINUX=permissive /etc/selinux/config
setfiles -F -e /proc -e /sys -e /dev /etc/selinux/default/contexts/files/file_contexts /
