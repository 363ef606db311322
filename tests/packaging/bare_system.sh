#!/bin/sh
# Runs a shell command in reflect's sources, on a fresh copy of the system in FOLDER. Needs root.
# The copy stays in FOLDER.used.
#
# Usage: unshare --mount --pid --fork sh bare_system.sh FOLDER TARBALL COMMAND
set -eu

if [ $$ -ne 1 ]; then
    echo "bare_system.sh: run it under unshare --mount --pid --fork" >&2
    exit 1
fi
root=$1.used
rm -rf "$root"
cp -a "$1" "$root"
mkdir "$root/root/reflect"
tar -xf "$2" -C "$root/root/reflect" --strip-components=1

# Behind a proxy, the new system must trust the same certificates as this one.
if [ -d /usr/local/share/ca-certificates ]; then
    cp -r /usr/local/share/ca-certificates "$root/usr/local/share/"
fi
certificates=/etc/ssl/certs/ca-certificates.crt

# Installing a package must not start its service.
printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
chmod +x "$root/usr/sbin/policy-rc.d"

mount --bind "$root" "$root"
mount -t proc proc "$root/proc"
mount -t tmpfs none "$root/dev/shm"
mount -t devpts -o ptmxmode=666 devpts "$root/dev/pts"
exec chroot "$root" env -i HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin:/sbin:/bin \
    SSL_CERT_FILE=$certificates PIP_CERT=$certificates NODE_EXTRA_CA_CERTS=$certificates \
    sh -c "cd /root/reflect && $3"
