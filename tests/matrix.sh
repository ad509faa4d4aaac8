#!/bin/bash
# What a release must pass besides .ci/run: other toolkits, compilers and systems. It tests the
# last commit, and takes about two hours on two cores.
# shellcheck disable=SC2317 # each leg is called by its name
set -euo pipefail

all_legs=(cuda-oldest cuda-newest clang scalar threads arm from-tarball from-git debian-conda
    debian-wheels gpu)

usage() {
    cat <<END
usage: tests/matrix.sh [LEG...]     legs: ${all_legs[*]}

ONLY='tests/cli/check.sh ...' runs those tests in place of the whole suite, JOBS limits make, and
MATRIX_DIR (default: build-matrix) keeps the logs, toolkits and builds.
END
}

repository=$(cd "$(dirname "$0")/.." && pwd)
work=${MATRIX_DIR:-$repository/build-matrix}
jobs=${JOBS:-$(nproc)}
only=(${ONLY:+"PROJECT_TESTS=$ONLY" SANITIZED_TESTS=tests/unit/helper})
tarball=$work/warpschool.tar.gz
readonly CANNOT_RUN=77

needs() {
    "${@:2}" >/dev/null 2>&1 || { echo "it needs $1" && exit "$CANNOT_RUN"; }
}

make_tarball() {
    rm -rf clone
    git clone --quiet "$repository" clone
    (cd clone && autoreconf --install && ./configure && make dist)
    mv clone/warpschool-*.tar.gz "$tarball"
}

unpack() {
    mkdir "$1" && tar -xzf "$tarball" -C "$1" --strip-components=1
}

# build FOLDER [CONFIGURE-OPTION...]: enters FOLDER/build.
build() {
    [ -d "$1" ] || unpack "$1"
    mkdir "$1/build" && cd "$1/build"
    ../configure --enable-werror "${@:2}"
    make -j"$jobs"
}

whole_suite() {
    build source "$@"
    make -j"$jobs" check-project "${only[@]}"
}

# ---- Toolkits and compilers ----

with_conda_cuda() {
    needs micromamba command -v micromamba
    [ -d "$work/cuda-$1" ] || micromamba create --yes --prefix "$work/cuda-$1" --override-channels \
        --channel conda-forge cuda-nvcc-impl lib{cublas,cufft,curand,cusparse,cusolver}-dev "cuda-version=$1"
    whole_suite --with-cuda="$work/cuda-$1"
}

leg_cuda_oldest() { with_conda_cuda 12.0; }
leg_cuda_newest() { with_conda_cuda 13; }

leg_clang() {
    needs clang command -v clang
    whole_suite CC=clang
}

# Every solution's verdict, with its counters, and the first mistake's, with its findings.
verdicts() (
    cd "$1"
    for folder in reference/*/*/; do
        mistakes=("$folder"mistakes/*.cu)
        for file in "${folder}solution.cu" "${mistakes[0]}"; do
            build/warpschool check "$(basename "$folder")" --file "$file" --backend sim --json ||
                [ $? -eq 1 ]
        done
    done
)

leg_scalar() {
    (build vector)
    (build scalar CFLAGS='-O2 -fno-tree-vectorize -fno-tree-slp-vectorize')
    WARPSCHOOL_VECTORS=baseline verdicts scalar >scalar.json
    for vectors in avx2 widest; do
        WARPSCHOOL_VECTORS=$vectors verdicts vector | diff scalar.json -
    done
    WARPSCHOOL_VECTORS=baseline make -C scalar/build -j"$jobs" check-project "${only[@]}"
}

leg_threads() {
    build source --enable-sanitizers=thread
    # The screen's marks have no locks, by design: bet/marks.h says how a lost change is noticed.
    printf 'race:lib/sim/bet/%s\n' marking.h mark_table.c >suppressions
    export TSAN_OPTIONS=suppressions=$PWD/suppressions G_SLICE=always-malloc
    make -j"$jobs" check-project PROJECT_TESTS='tests/unit/launches tests/differential/engines.sh
        tests/programs/clean.sh tests/cli/scale.sh'
}

# Lets Arm programs start one another. The registration ends with this user namespace.
with_qemu() {
    mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
    # shellcheck disable=SC2028 # the kernel reads these escapes
    echo ":arm:M:18:\\xb7\\x00::$(command -v qemu-aarch64):" >/proc/sys/fs/binfmt_misc/register
    CK_TIMEOUT_MULTIPLIER=20 "$@"
}
export -f with_qemu

leg_arm() {
    local root=$PWD/root link tool
    for tool in mmdebstrap aarch64-linux-gnu-gcc qemu-aarch64; do
        needs "$tool" command -v "$tool"
    done
    needs "Linux 6.7 or later" unshare -Urm bash -ec 'with_qemu true'
    mmdebstrap --variant=extract --architectures=arm64 --include="libc6-dev libglib2.0-dev
        libjansson-dev check libffi-dev libdw-dev liblz4-dev libzstd-dev libiberty-dev
        libarchive-dev libcsv-dev" bookworm root
    find root -lname '/*' | while read -r link; do ln -sfn "$root$(readlink "$link")" "$link"; done

    # The toolkit is this machine's, but the simulator's native code must be Arm's.
    install /dev/stdin g++ <<'END'
#!/bin/sh
case " $* " in *" kernel.c "*) exec aarch64-linux-gnu-gcc "$@" ;; esac
exec g++ "$@"
END
    export QEMU_LD_PREFIX=$root PKG_CONFIG_SYSROOT_DIR=$root
    export PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig:$root/usr/share/pkgconfig
    build source --host=aarch64-linux-gnu CC="aarch64-linux-gnu-gcc --sysroot=$root" \
        --with-cuda-host-compiler="$PWD/g++"
    # shellcheck disable=SC2016 # for make
    unshare -Urm bash -ec 'with_qemu "$@"' bash make -j"$jobs" check-project \
        PROJECT_TESTS='$(UNIT_TESTS) tests/differential/handlers tests/differential/engines.sh'
    qemu-aarch64 tests/differential/replay ../tests/differential/forms.{txt,recorded}
}

leg_gpu() {
    needs "an NVIDIA GPU" nvidia-smi
    build source
    make -j"$jobs" check
    make check-gpu
    ./warpschool prove --backend gpu
}

# ---- Installed, with nothing else left ----

install_and_delete() {
    local prefix=$PWD/prefix
    (build source --prefix="$prefix" && make install)
    rm -rf source
    INSTALLED=$prefix top_builddir=$prefix/bin bash "$repository/tests/cli/installed.sh" | tee tap
    grep -q '^ok' tap
}

leg_from_tarball() { install_and_delete; }

leg_from_git() {
    git clone "file://$repository" source
    autoreconf --install source
    install_and_delete
}

# ---- A minimal Debian with no toolkit, as an ordinary user ----

# Not chroot, within which Linux refuses the user namespaces that grading needs.
enter_root() {
    mount --bind root root
    mount --rbind /dev root/dev
    mount -t proc proc root/proc
    cd root
    pivot_root . mnt
    umount --lazy /mnt
    exec runuser -l "$1" -c "$2"
}
export -f enter_root

# as USER COMMAND
as() {
    unshare --mount --pid --fork --kill-child bash -ec 'enter_root "$@"' bash "$@" </dev/null
}

make_root() {
    needs root test "$EUID" -eq 0
    needs debootstrap command -v debootstrap
    debootstrap --variant=minbase --include=sudo,git,ca-certificates "$1" root
    # It reaches the registries as this machine does, and starts no service.
    cp /etc/hosts root/etc
    cp -R /usr/local/share/ca-certificates root/usr/local/share
    echo 'export PIP_CERT=/etc/ssl/certs/ca-certificates.crt' >root/etc/profile.d/pip.sh
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin root/usr/sbin/policy-rc.d
    echo 'ann ALL=(ALL) NOPASSWD: ALL' >root/etc/sudoers.d/ann
    git clone --quiet --bare --no-hardlinks "$repository" root/srv/warpschool.git
    cp "$tarball" root/srv
    as root 'update-ca-certificates && useradd -m -s /bin/bash ann && useradd -m -s /bin/bash bob &&
        chown -R ann /srv/warpschool.git && chmod 755 /home/ann'
}

# Ann, who has sudo, runs the README's commands. Bob, who has not, builds the tarball before her
# `./bootstrap test` adds its packages.
follow_readme() {
    local clone="'/home/ann/mes études/warpschool'"
    as ann "git clone /srv/warpschool.git $clone && cd $clone && ./bootstrap"
    as ann "cd $clone && ./bootstrap >again.log && ! grep -E 'Installing|Configuring| CC ' again.log"
    as bob "tar -xzf /srv/warpschool.tar.gz && cd warpschool-* &&
        ./configure --with-cuda=$clone/.cuda && make -j$jobs check"
    as ann "cd $clone && ${only[*]:+env ${only[*]@Q}} ./bootstrap test"
}

leg_debian_conda() {
    needs micromamba command -v micromamba
    make_root bookworm
    cp "$(command -v micromamba)" root/usr/local/bin
    follow_readme
}

leg_debian_wheels() {
    make_root trixie
    follow_readme
}

# ---- Running the legs ----

for leg; do
    [[ " ${all_legs[*]} " = *" $leg "* ]] || { usage >&2 && exit 2; }
done
[ $# -gt 0 ] || set -- "${all_legs[@]}"
mkdir -p "$work" && cd "$work"
export WARPSCHOOL_CACHE=$work/cache
echo "Logs are in $work"
make_tarball &>tarball.log

failed=0
for leg; do
    rm -rf "${work:?}/$leg" && mkdir "$leg"
    # Under `if` or `||`, bash would ignore -e within the leg.
    set +e
    (set -e && cd "$leg" && "leg_${leg//-/_}") &>"$leg.log"
    case $? in
    0) echo "PASS: $leg" ;;
    "$CANNOT_RUN") echo "SKIP: $leg: $(tail -n 1 "$leg.log")" ;;
    *) echo "FAIL: $leg" && failed=1 ;;
    esac
done
exit $failed
