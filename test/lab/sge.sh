# shellcheck shell=bash
# Part of lab.sh: sets up and starts Grid Engine.

# qconf_edit SHOW LOAD KEY=VALUE...: print a Grid Engine object, change keys, load it.
qconf_edit() {
  local show=$1 load=$2 file=$RUN/global setting # -Mconf takes its name from the file
  shift 2
  # shellcheck disable=SC2086 # SHOW is an option and maybe a name
  SGE_SINGLE_LINE=1 qconf $show >"$file"
  for setting; do sed -i "s|^${setting%%=*} .*|${setting%%=*} ${setting#*=}|" "$file"; done
  qconf "$load" "$file"
}

create_sge_cell() {
  local common=$SGE_ROOT/$SGE_CELL/common spool=$SGE_ROOT/spool share=/usr/share/gridengine name
  rm -rf "$SGE_ROOT"
  mkdir -p "$common" "$spool"/{qmaster,execd}
  for name in bin lib util utilbin; do ln -s "/var/lib/gridengine/$name" "$SGE_ROOT/$name"; done
  sed -e 's|^admin_user .*|admin_user none|; s|^ignore_fqdn .*|ignore_fqdn true|' \
    -e 's|berkeleydb|classic|; s|libspoolb|libspoolc|' \
    -e "s|^spooling_params .*|spooling_params $common;$spool/qmaster|" \
    -e "s|/var/spool/gridengine|$spool|" $share/default-bootstrap >"$common/bootstrap"
  sed -e "s|/var/spool/gridengine|$spool|" \
    -e 's|^load_report_time .*|load_report_time 00:00:02|' \
    -e 's|^execd_params .*|execd_params ENABLE_ADDGRP_KILL=true|' \
    -e 's|^reporting_params .*|& accounting_flush_time=00:00:01|' \
    $share/default-configuration >"$RUN/global"
  /usr/lib/gridengine/spoolinit classic libspoolc "$common;$spool/qmaster" init
  /usr/lib/gridengine/spooldefaults configuration "$RUN/global"
  /usr/lib/gridengine/spooldefaults complexes $share/util/resources/centry
  /usr/lib/gridengine/spooldefaults usersets $share/util/resources/usersets
  /usr/lib/gridengine/spooldefaults managers root
}

configure_sge() {
  qconf -as localhost
  printf '%s\n' 'pe_name smp' 'slots 9999' 'user_lists NONE' 'xuser_lists NONE' \
    'start_proc_args NONE' 'stop_proc_args NONE' "allocation_rule \$pe_slots" \
    'control_slaves FALSE' 'job_is_first_task TRUE' 'urgency_slots min' \
    'accounting_summary FALSE' 'qsort_args NONE' >"$RUN/pe"
  qconf -Ap "$RUN/pe"
  qconf_edit -sq -Aq qname=all.q hostlist=localhost "slots=$LAB_SLOTS" pe_list=smp \
    load_thresholds=NONE shell=/bin/bash shell_start_mode=posix_compliant
  qconf_edit -ssconf -Msconf schedule_interval=0:0:1 flush_submit_sec=1 flush_finish_sec=1 \
    job_load_adjustments=NONE schedd_job_info=true
  # As on many sites, h_vmem is a limit and a consumable, per slot. Its default must
  # not be 0, which kills every job that asks for none.
  qconf_edit -sc -Mc 'h_vmem=h_vmem MEMORY <= YES YES 2000M 0'
  qconf -mattr exechost complex_values "h_vmem=${LAB_MEM_MB}M" localhost
}

sge_queue_ready() { qstat -g c | awk '$1 == "all.q" && $NF == 0 && $6 > 0 { ok = 1 } END { exit !ok }'; }

up_sge() {
  local common=$SGE_ROOT/$SGE_CELL/common
  if [[ ! -f $SGE_ROOT/ready ]]; then
    stop sge_execd
    stop sge_qmaster
    create_sge_cell >>"$LOG/sge_setup.log" 2>&1
  fi
  # Grid Engine rejects a host whose name and address do not resolve to each other.
  # An alias makes this machine "localhost" without touching /etc/hosts.
  echo localhost >"$common/act_qmaster"
  echo "localhost $(hostname)" >"$common/host_aliases"
  start_controller sge_qmaster
  await qconf -sh
  if [[ ! -f $SGE_ROOT/ready ]]; then
    configure_sge >>"$LOG/sge_setup.log" 2>&1
    touch "$SGE_ROOT/ready"
  fi
  qconf_edit -sconf -Mconf "mailer=$LAB_DIR/mailer" >>"$LOG/sge_setup.log" 2>&1
  start sge_execd SGE_ND=1 sge_execd
  await sge_queue_ready
}
