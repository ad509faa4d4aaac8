#!/bin/bash
# grade --slurm against a real Slurm. The test runs in namespaces of its own, so its daemons see
# only a private loopback, and end when it does.
if [ "${1-}" != inside ] && command -v ip >/dev/null; then
    apart=(bwrap --dev-bind / / --proc /proc --unshare-net --unshare-pid --unshare-uts
        --hostname localhost --die-with-parent)
    if [ "$EUID" -eq 0 ] && "${apart[@]}" true 2>/dev/null; then
        exec "${apart[@]}" bash "$0" inside
    fi
fi
# shellcheck source=tests/cli/class.sh
. "$(dirname "$0")/class.sh"
PATH=$PATH:/usr/sbin
[ "${1-}" = inside ] || skip_all "needs root and iproute2, to give Slurm a network of its own"
for program in munged slurmctld slurmd sbatch; do
    command -v $program >/dev/null || skip_all "$program is not installed"
done

# Slurm's resolver wants an address besides 127.0.0.1 before it believes in IPv4.
ip address add 127.0.0.2/8 dev lo
mkdir state spool
head -c 128 /dev/urandom >munge.key
chmod 600 munge.key
munged --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
    --pid-file="$PWD/munge.pid" --log-file="$PWD/munge.log" --seed-file="$PWD/munge.seed"

# The first task to start is killed, as if its node had failed.
cat >prolog <<END
#!/bin/sh
if mkdir "$PWD/struck" 2>/dev/null; then kill -KILL \$SLURM_TASK_PID; fi
END
chmod +x prolog
export SLURM_CONF=$PWD/slurm.conf
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
TaskProlog=$PWD/prolog
NodeName=localhost CPUs=4
PartitionName=class Nodes=localhost Default=YES
END
slurmctld
slurmd
node_is_idle() {
    for _ in {1..100}; do
        [ "$(sinfo -h -o %T)" = idle ] && return
        sleep 0.3
    done
    tail slurm*.log
    false
}
check "Slurm starts" node_is_idle

answer | hand_in "my class/ann/vector_add.cu"
answer 'i <= n' | hand_in "my class/bob/vector_add.cu"
answer 'i < n - 1' | hand_in "my class/cy/vector_add.cu"
printf '[course]\nexercises = vector_add\nseed = shared\n' >course.ini

run timeout 600 warpschool grade "my class" --course course.ini --out "on 100% slurm" --slurm
expect "the class is graded" status 0 stdout 'Graded 3 of 3'
expect "the task that failed is tried again" stderr 'left 1 unfinished, so trying again'
run squeue --noheader --states=all --array --format=%K
expect "it ran as an array" stdout '^0$' stdout '^2$'

run warpschool grade "my class" --course course.ini --out local
check "the outputs are a local run's, to the byte" diff -r -x .state local "on 100% slurm"

run env SBATCH_PARTITION=nowhere warpschool grade "my class" --course course.ini --out no --slurm
expect "Slurm's refusal is passed on" status 2 stderr 'invalid partition'
finish
