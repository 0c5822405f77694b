#!/bin/bash
# Usage: build.sh FOLDER [VARIANT]. Leaves a Debian guest's disk.raw and loader.img there. Needs no root.
# VARIANT is a folder like this one: its root/ is laid over ours, its finish.sh runs after ours, and its
# packages.txt adds packages or, with a leading "-", drops them.
# TUNELAB_DEBIAN_MIRROR chooses where the packages come from.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
here=$(dirname "$(readlink -f "$0")")
recipes=("$here" "${@:2}")
cd "$1"

# Of several builders, the first builds and the others wait. disk.raw appears last, and whole.
exec 9>lock
flock 9
[[ ! -f disk.raw ]] || exit 0

clean() {
  [[ ! -d root ]] || chmod -R u+w root
  rm -rf root root.tar overlay.tar finish.sh disk.new
}
clean
trap clean EXIT

# Through archives, since an unprivileged mmdebstrap may not be able to read this folder.
for recipe in "${recipes[@]}"; do
  tar -C "$recipe/root" --owner=0 --group=0 --mode=u=rwX,go=rX -rf overlay.tar .
  cat "$recipe/finish.sh" >>finish.sh
done
packages=$(grep -hv '^#' "${recipes[@]/%//packages.txt}")
mmdebstrap --variant=apt --architectures=amd64 --format=tar \
  --include="$(grep -vxFe "$(sed -n 's/^-\(.*\)/&\n\1/p' <<<"$packages")" <<<"$packages" | paste -sd,)" \
  --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --customize-hook='tar-in overlay.tar /' \
  --customize-hook='upload finish.sh /finish.sh' \
  --chrooted-customize-hook='bash /finish.sh && rm /finish.sh' \
  bookworm root.tar ${TUNELAB_DEBIAN_MIRROR:+"$TUNELAB_DEBIAN_MIRROR"}

mkdir root
# fakeroot loses the type of a file that has an SELinux label, so a variant with labels needs root.
as_root=(fakeroot)
((EUID != 0)) || as_root=(env)
"${as_root[@]}" sh -ec 'tar -C root --numeric-owner --xattrs --xattrs-include=security.selinux -xpf root.tar; mke2fs -q -t ext4 -d root disk.new 8G'
cp root/boot/grub/loader.img .
mv disk.new disk.raw
