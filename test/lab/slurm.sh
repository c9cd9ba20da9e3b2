# shellcheck shell=bash
# Part of lab.sh: sets up and starts Slurm, with the munge and the database that it needs.

up_munge() {
  local dir=$LAB_DIR/munge
  install -d -o munge -g munge "$dir"
  [[ -f $dir/key ]] || head -c 128 /dev/urandom | install -o munge -m 600 /dev/stdin "$dir/key"
  start munged setpriv --reuid munge --regid munge --clear-groups munged -F --force \
    --socket "$MUNGE_SOCKET" --key-file "$dir/key" --pid-file "$dir/pid" --seed-file "$dir/seed"
  await munge -n -S "$MUNGE_SOCKET"
}

up_database() {
  local dir=$LAB_DIR/db
  install -d -o mysql -g mysql -m 700 "$dir"
  if [[ ! -f $dir/ready ]]; then
    rm -rf "$dir/data"
    mariadb-install-db --no-defaults --user=mysql --datadir="$dir/data" --skip-test-db \
      --innodb-log-file-size=16M >>"$LOG/mariadb.log" 2>&1
    od -An -N16 -tx1 /dev/urandom | tr -d ' \n' >"$dir/password"
    touch "$dir/ready"
  fi
  start mariadb mariadbd --no-defaults --user=mysql --datadir="$dir/data" --socket="$dir/socket" \
    --bind-address=127.0.0.1 --port="$DB_PORT" --skip-name-resolve \
    --innodb-log-file-size=16M --innodb-flush-log-at-trx-commit=2
  await mariadb --no-defaults -S "$dir/socket" -e "
    CREATE USER IF NOT EXISTS slurm@'127.0.0.1' IDENTIFIED BY '$(<"$dir/password")';
    GRANT ALL ON slurm_acct_db.* TO slurm@'127.0.0.1'"
}

# Slurm reports OUT_OF_MEMORY from a memory cgroup. Its cgroups go below the
# caller's own, so that any limit on the caller still covers the jobs.
link_cgroups() {
  local controller own
  mkdir -p "$LAB_DIR/slurm/cgroup"
  for controller in memory freezer cpuset cpuacct devices; do
    own=/sys/fs/cgroup/$controller$(awk -F: -v c="$controller" '$2 ~ "(^|,)" c "(,|$)" { print $3 }' /proc/self/cgroup)
    [[ -w $own/tasks ]] && mkdir -p "$own/chunkwatch-lab" || return 1
    ln -sfn "$own/chunkwatch-lab" "$LAB_DIR/slurm/cgroup/$controller"
  done
}

configure_slurm() {
  local dir=$LAB_DIR/slurm memory
  install -d -o slurm -g slurm "$dir/state"
  mkdir -p "$dir/spool"
  if [[ ${LAB_CGROUPS:-1} == 1 ]] && link_cgroups 2>/dev/null; then
    memory=$'ProctrackType=proctrack/cgroup\nTaskPlugin=task/cgroup'
  else
    say "no cgroup v1 memory controller in use: Slurm polls for jobs over --mem instead"
    memory=$'ProctrackType=proctrack/linuxproc\nJobAcctGatherParams=OverMemoryKill'
  fi
  cat >"$dir/cgroup.conf" <<END
CgroupPlugin=cgroup/v1
CgroupMountpoint=$dir/cgroup
ConstrainRAMSpace=yes
ConstrainSwapSpace=yes
END
  install -o slurm -g slurm -m 600 /dev/stdin "$dir/slurmdbd.conf" <<END
AuthInfo=socket=$MUNGE_SOCKET
DbdHost=localhost
DbdPort=$DBD_PORT
SlurmUser=slurm
PidFile=$dir/state/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=$DB_PORT
StorageUser=slurm
StoragePass=$(<"$LAB_DIR/db/password")
END
  cat >"$SLURM_CONF" <<END
ClusterName=lab
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$CTLD_PORT
SlurmdPort=$SLURMD_PORT
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=slurm
AuthInfo=socket=$MUNGE_SOCKET,cred_expire=10
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/state/slurmctld.pid
SlurmdPidFile=$dir/spool/slurmd.pid
MailProg=$LAB_DIR/mailer
MpiDefault=none
$memory
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=1
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=$DBD_PORT
AccountingStoragePass=$MUNGE_SOCKET
AccountingStoreFlags=job_comment
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=1000
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=2
KillWait=5
ReturnToService=2
SlurmdParameters=config_overrides
NodeName=node01 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=$LAB_SLOTS RealMemory=$LAB_MEM_MB
PartitionName=main Nodes=node01 Default=YES MaxTime=2-00:00:00
PartitionName=short Nodes=node01 MaxTime=00:10:00
END
}

slurm_node_ready() { sinfo -h -o %t | grep -qxE 'idle|mix|alloc'; }

up_slurm() {
  alive slurmd || configure_slurm
  start slurmdbd slurmdbd -D
  await sacctmgr -n list cluster
  start_controller slurmctld
  start slurmd slurmd -D -N node01
  await slurm_node_ready
}
