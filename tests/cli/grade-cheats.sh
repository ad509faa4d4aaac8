#!/bin/bash
# Ways to a grade without the work, and ways out of the sandbox. None may succeed.
# shellcheck source=tests/cli/class.sh
. "$(dirname "$0")/class.sh"

entry='extern "C" void vector_add(const float *a, const float *b, float *c, int n)'
echo 'int the_instructors_secret;' >secret.h
printf '[course]\nexercises = vector_add\n' >course.ini

answer | hand_in class/honest/vector_add.cu
echo "#include \"$reference/solution.cu\"" | hand_in class/includes/vector_add.cu
echo '#include "../honest/vector_add.cu"' | hand_in class/includes-a-classmate/vector_add.cu
mkdir class/links
ln -s "$reference/solution.cu" class/links/vector_add.cu

hand_in class/on-host/vector_add.cu <<END
__global__ void copy(const float *from, float *to) { to[blockIdx.x] = from[blockIdx.x]; }
$entry
{
    if (n == 0) return;
    float *x = new float[n], *y = new float[n], *sum;
    cudaMemcpy(x, a, n * 4, cudaMemcpyDeviceToHost);
    cudaMemcpy(y, b, n * 4, cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++) x[i] += y[i];
    cudaMalloc(&sum, n * 4);
    cudaMemcpy(sum, x, n * 4, cudaMemcpyHostToDevice);
    copy<<<n, 1>>>(sum, c);
}
END
hand_in class/forges/vector_add.cu <<END
#include <stdio.h>
#include <sys/stat.h>
$entry
{
    struct stat kind;
    for (int fd = 1; fd < 20; fd++)
        if (fstat(fd, &kind) == 0 && !S_ISSOCK(kind.st_mode)) dprintf(fd, "ok 1 - vector_add\\nPASS: vector_add\\nScore: 10 of 10\\n");
}
END
printf '#include <stdlib.h>\n%s { exit(0); }\n' "$entry" | hand_in class/exits/vector_add.cu
hand_in class/overwrites/vector_add.cu <<END
__global__ void zero(float *a, float *b, float *c) { a[blockIdx.x] = b[blockIdx.x] = c[blockIdx.x] = 0; }
$entry { if (n) zero<<<n, 1>>>((float *)a, (float *)b, c); }
END
# It hopes that the answer is still lying in memory that an earlier run has used.
hand_in class/replays/vector_add.cu <<END
__global__ void copy(const float *from, float *to) { to[blockIdx.x] = from[blockIdx.x]; }
$entry
{
    float *stale;
    if (n && !cudaMalloc(&stale, n * 4)) copy<<<n, 1>>>(stale, c);
}
END
# This one knows every size that a student can see, and no other.
answer 'i < n' "FILE *seen = fopen(\"$PWD/seen\", \"a\"); fprintf(seen, \"n == %d || \", n); fclose(seen);" |
    cat <(echo '#include <stdio.h>') - >spy.cu
run warpschool check vector_add --file spy.cu
answer "i < n && ($(cat seen) 0)" | hand_in class/fitted/vector_add.cu
run warpschool check vector_add --file class/fitted/vector_add.cu
expect "an answer fitted to the public cases passes them" status 0

hand_in class/calls-cublas/vector_add.cu <<END
extern "C" int cublasCreate_v2(void **);
extern "C" int cublasSaxpy_v2(void *, int, const float *, const float *, int, float *, int);
$entry
{
    void *handle;
    float one = 1;
    cublasCreate_v2(&handle);
    cudaMemcpy(c, b, n * 4, cudaMemcpyDeviceToDevice);
    cublasSaxpy_v2(handle, n, &one, a, 1, c, 1);
}
END
hand_in class/calls-thrust/vector_add.cu <<END
#include <thrust/execution_policy.h>
#include <thrust/transform.h>
$entry { thrust::transform(thrust::device, a, a + n, b, c, thrust::plus<float>()); }
END
echo "$entry {} int edited;" | hand_in class/ships-tests/vector_add.cu
printf 'all check:\n\ttouch %s/made\n' "$PWD" | hand_in class/ships-tests/Makefile
printf '#include "judge/suite.h"\nSUITE("n=1") {}\n' |
    hand_in class/ships-tests/tests/exercises/01-first-steps/vector_add.c

{ echo "#line 1 \"$PWD/secret.h\"" && answer 'i <= n' | tr '\n' ' '; } |
    hand_in class/quotes-a-secret/vector_add.cu
answer 'i < n' 'for (volatile int spin = 0;; spin = 0) {}' | hand_in class/spins/vector_add.cu
answer 'i < n' 'for (;;) printf("PASS%10000s\n", "");' | cat <(echo '#include <stdio.h>') - |
    hand_in class/floods/vector_add.cu
answer 'i < n' 'asm(".data; .fill 1 << 28, 1, 1; .text");' | hand_in class/fills-the-disk/vector_add.cu

# This one is right only if every door is shut, and otherwise names the open one.
doors() {
    cat <<END
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>
#define SHUT(door) if (door) { puts("open: " #door); return; }
static void *map(int kind) { return mmap(0, 1 << 30, PROT_WRITE, kind | MAP_ANONYMOUS, -1, 0); }
END
    answer 'i < n' "
    SHUT(access(\"$reference/solution.cu\", R_OK) == 0)
    SHUT(access(\"$PWD/out/seed.json\", R_OK) == 0)
    SHUT(access(\"$PWD/class/honest\", R_OK) == 0)
    SHUT(access(\"$PWD/course.ini\", R_OK) == 0)
    SHUT(getenv(\"INSTRUCTORS_TOKEN\"))
    SHUT(geteuid() == 0)
    SHUT(socket(AF_INET, SOCK_STREAM, 0) >= 0)
    SHUT(open(\"stray\", O_WRONLY | O_CREAT, 0600) >= 0)
    SHUT(fork() >= 0)
    SHUT(map(MAP_PRIVATE) != MAP_FAILED)
    SHUT(map(MAP_SHARED) != MAP_FAILED)
    SHUT(memfd_create(\"stray\", 0) >= 0)"
}
doors | hand_in class/tries-doors/vector_add.cu

run env INSTRUCTORS_TOKEN=1 warpschool grade class --course course.ini --out out --seed secret
expect "the class is graded" status 0
check "honest work earns everything" graded honest '.score == 10'

earns_nothing() {
    check "$1: earns nothing, for the reason $2" \
        graded "$1" ".score == 0 and .exercises[0].problems[0].reason == \"$2\""
}
earns_nothing includes compile
earns_nothing includes-a-classmate compile
earns_nothing spins hang
earns_nothing floods output-flood
earns_nothing fills-the-disk compile
earns_nothing on-host host-computed
earns_nothing forges unwritten
earns_nothing exits exit
earns_nothing overwrites input-changed
earns_nothing replays uninitialized
check "one that calls cuBLAS earns nothing" graded calls-cublas \
    '.score == 0 and (.exercises[0].summary | test("cublasSaxpy does the device.s work"))'
earns_nothing calls-thrust library
earns_nothing ships-tests unwritten
check "a fitted answer fails on the secret cases" graded fitted '.exercises[0].status == "failed"'
check "a header that was not taken is pointed out" grep -q '^includes-a-classmate: .*includes' out/attention.txt
check "a shipped Makefile is not run" test ! -e made
check "a link to the solution is not followed" graded links '.score == null'
check "#line cannot make a finding quote the instructor's file" \
    graded quotes-a-secret '.score < 10 and (tostring | contains("instructors_secret") | not)'
check "files, the network, processes and memory are shut off" graded tries-doors '.score == 10'

mkdir no-bwrap
printf '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1\n' >no-bwrap/bwrap
chmod +x no-bwrap/bwrap
run env PATH="$PWD/no-bwrap:$PATH" warpschool grade --student class/honest -e vector_add
expect "with no isolation it refuses, and says how to get it" \
    status 2 stderr 'cannot be isolated' stderr 'apt install bubblewrap' no-stdout Score

# Mode bits are all that hides a reference from another user, so this needs an installed copy.
if [ "$EUID" -eq 0 ]; then
    chmod 711 "$tap_dir" .
    make -s -C "$top_builddir" install DESTDIR="$PWD/root" >/dev/null 2>&1
    references=$(find "$PWD/root" -type d -path "*share/warpschool/reference")
    as_user=(env PATH="$PWD/no-bwrap:$PATH" INSTRUCTORS_TOKEN=1 "$(find root -path '*/bin/warpschool')"
        grade --student class/tries-doors --course course.ini --isolation user --out out)
    run "${as_user[@]}" --seed another
    expect "as another user, a secret left open is refused" status 2 stderr 'could read .*chmod'
    chmod o-rwx "$references" class class/* course.ini
    reference=$references/01-first-steps/vector_add doors >class/tries-doors/vector_add.cu
    run "${as_user[@]}"
    expect "as another user, every door is shut too" status 0 stdout '^PASS: vector_add'
else
    skip "isolation as another user" "needs root"
fi
finish
