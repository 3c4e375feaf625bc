# Service managers and the journal.

systemctl:
  style: gnu
  values:
    property: {is: '\w+(,\w+)*', never: (?i)environ|credential, why_not: may hold secrets}
  options: -alqr -not= -pP=property --all --full --quiet --recursive --type= --state= --failed
    --property=property --value --lines= --output= --no-pager --no-legend --legend= --plain
    --reverse --after --before --system --user --show-types --timestamp= --with-dependencies
    --no-ask-password
  refuse: {-H --host -M --machine: reaches another machine, --root --image: reads another system}
  operands: none
  commands:
    status cat is-active is-enabled is-failed is-system-running get-default: text...
    list-units list-unit-files list-timers list-sockets list-jobs list-dependencies: text...
    list-paths list-automounts list-machines: text...
    show:
      why_not: shows a unit's environment; name what you need with -p
      needs: -p -P --property
      operands: text...
  reads: [--failed, status nginx --no-pager -l, list-units --type=service --state running,
    'show app -p MainPID,ActiveState', --user status app, 'is-active "a$n"', status nginx*]
  not_reads: [restart nginx, -t service stop a, show app, show app -p Environment, show-environment,
    $verb app, -H web status, status $x, daemon-reload]

journalctl:
  style: gnu
  options: -0123456789aefklmNqrx -cFgopStuU= -bn[=] -D=tree --all --pager-end --follow --dmesg
    --full --no-full --merge --quiet --reverse --catalog --boot[=] --lines[=] --unit= --user-unit=
    --identifier= --priority= --facility= --grep=any --case-sensitive[=] --since= --until= --cursor=
    --after-cursor= --show-cursor --output= --output-fields= --utc --no-pager --no-hostname
    --no-tail --system --user --list-boots --disk-usage --header --fields --field= --verify
    --directory=tree --file=file --namespace=
  refuse:
    --vacuum-size --vacuum-time --vacuum-files: deletes journal files
    --rotate --flush --sync --relinquish-var --smart-relinquish-var: changes the journal's files
    --cursor-file --setup-keys --update-catalog: writes a file
  operands: text...
  reads: [-xeu nginx, -k -b -1, -u app -n 100 --no-pager, '--since "$day" _PID=1', --since -1h,
    '--since="$day"', --disk]
  not_reads: [--vacuum-t=2d, --rotate, -n --rotate, --cursor-file=out, --cursor-f=out, -u $x, $x]

systemd-analyze:
  options: --no-pager --system --user --iterations=
  operands: none
  commands:
    time blame critical-chain security calendar timespan timestamp unit-paths exit-status: text...
    log-level log-target get-log-level:
  reads: ['', blame, critical-chain app.service]
  not_reads: [log-level debug, set-log-level debug, dump]

systemd-cgls:
  options: -aklu --no-pager --all --full
  operands: text...
  reads: [--no-pager]
  not_reads: [-M other]

systemd-cgtop:
  options: -1bcimpt -dn= --batch --iterations= --depth= --order=
  reads: [-bn1]
  not_reads: [-M other]

systemd-detect-virt:
  options: -cqv --container --vm --quiet
  reads: ['']
  not_reads: [--unknown]

hostnamectl:
  options: --static --transient --pretty --json= --no-pager
  operands: none
  commands:
    status hostname chassis:
  reads: ['', status, --static]
  not_reads: [set-hostname a, hostname a]

timedatectl localectl:
  options: -a -p= --all --property= --value --no-pager
  operands: none
  commands:
    status show list-timezones timesync-status show-timesync list-locales list-keymaps:
  reads: ['', status]
  not_reads: [set-timezone UTC, set-locale C]

loginctl:
  options: -al -p= --all --full --property= --value --no-pager --no-legend -nP= --lines=
  operands: none
  commands:
    list-sessions list-users list-seats session-status user-status show-session show-user: text...
  reads: [list-sessions, show-user deploy -p Linger]
  not_reads: [terminate-user deploy]

resolvectl:
  options: -46 -t= --type= --no-pager
  operands: none
  commands:
    status query: literal...
    statistics:
    dns domain: text
  reads: [status, query example.com, dns eth0]
  not_reads: [flush-caches, dns eth0 192.0.2.1]

networkctl:
  options: -als -n= --all --full --stats --no-pager --no-legend
  operands: none
  commands:
    list status lldp: text...
  reads: [status eth0]
  not_reads: [down eth0]

coredumpctl:
  options: -1qr -nSU= --no-pager --no-legend --since= --until= --reverse
  operands: none
  commands:
    list info: text...
  reads: [list --no-pager]
  not_reads: [dump 1, debug]

service:
  options: --status-all
  needs: --status-all
  commands:
    '*': {commands: {status: none}}
  reads: [nginx status, --status-all]
  not_reads: [nginx restart, nginx, nginx status restart, ../../tmp/x status]

rc-status:
  options: -aclrsu
  reads: [-a]
  not_reads: [--unknown]

supervisorctl:
  commands:
    status pid avail version: text...
    tail: {options: -0123456789f, operands: text...}
  reads: [status, tail -200 app stderr]
  not_reads: [restart app, '', -c other.conf status]

systemd-delta:
  options: -t= --type= --diff[=] --no-pager
  reads: [--type=extended]
  not_reads: [--unknown]

busctl:
  options: --no-pager --no-legend --system --user --acquired --activatable
  operands: none
  commands: {list: none}
  reads: [list --no-pager]
  not_reads: [call a b c d, -H other list]

bootctl:
  options: --no-pager
  operands: none
  commands: {status list is-installed: none}
  reads: [status]
  not_reads: [update, set-default a]

udevadm:
  commands:
    info: {options: -a -npq= --attribute-walk --name= --path= --query= --no-pager, operands: name...}
  reads: [info --query=property --name=/dev/sda]
  not_reads: [trigger, info -c, info --cleanup-db]
