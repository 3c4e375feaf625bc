# The machine, its users and its processes.

uname:
  tolerates: anything
  options: -aimnoprsv --all --kernel-name --nodename --kernel-release --kernel-version --machine
    --operating-system --processor
  operands: text...
  reads: [-a, -srm]
  not_reads: [--unknown]

arch whoami logname tty hostid users runlevel lsmod getenforce dnsdomainname:
  reads: ['']
  not_reads: [--unknown]

nproc:
  options: --all --ignore=
  reads: ['']
  not_reads: [--unknown]

uptime:
  options: -ps --pretty --since
  reads: ['', -p]
  not_reads: [--unknown]

hostname:
  options: -aAdfiIs --fqdn --long --short --domain --ip-address --all-ip-addresses --all-fqdns
  reads: ['', -f, -I]
  not_reads: [app-02, -F /tmp/name, -b x]

lsb_release:
  options: -acdirsv --all --codename --description --id --release --short
  reads: [-a]
  not_reads: [--unknown]

id groups:
  tolerates: anything
  options: -gGnruzZ --user --group --groups --name --real
  operands: text...
  reads: ['', -nG deploy, $user]
  not_reads: [--unknown]

who:
  options: -abdHlmpqrstTuw --all --boot --heading --count --runlevel --users --dead --ips --login
    --process --short --time
  forms: [file literal]
  reads: [-b, am i]
  not_reads: [--unknown]

w:
  options: -fhiosu --no-header --short --ip-addr
  operands: text
  reads: ['', -h deploy]
  not_reads: [--unknown]

last:
  options: -0123456789adFiRwx -npst= -f=file --limit= --since= --until= --present= --fulltimes
    --fullnames --system --ip --hostlast --nohostname --time-format= --file=file --dns
  operands: text...
  reads: [-n 20, -x reboot, '-10']
  not_reads: [--unknown]

lastb:
  same_as: last
  reads: [-n 20]
  not_reads: [--unknown]

lastlog:
  options: -btu= --before= --time= --user=
  refuse: {-C -S --clear --set: changes the record}
  reads: ['', -u deploy]
  not_reads: [--clear -u deploy]

faillock:
  options: --user=
  reads: [--user deploy]
  not_reads: [--user deploy --reset]

getent:
  commands:
    passwd group services protocols networks rpc initgroups netgroup aliases: text...
    hosts ahosts ahostsv4 ahostsv6: literal...  # A computed name could carry data out through DNS.
  reads: [passwd deploy, hosts example.com, 'group "g$n"']
  not_reads: [shadow root, gshadow, $db, 'hosts "a$x"']

chage:
  options: -il --list
  needs: -l --list
  operands: text
  reads: [-l deploy]
  not_reads: [deploy, -E 0 deploy]

passwd:
  options: -aS --status --all
  needs: -S --status
  operands: text
  reads: [-S deploy]
  not_reads: [deploy, -Sd deploy]

crontab:
  options: -l -u=
  refuse: {-r -e: changes the cron table}
  needs: -l
  reads: [-l, -u deploy -l]
  not_reads: ['', -r, new.cron, -l new.cron]

atq:
  reads: ['']
  not_reads: [--unknown]

ps:
  style: ps
  reads: [aux, auxfww, -ef, -efH, -eLf, -ely, -aux, aux --sort=-%mem, aux --sort -rss, axo pid, '1',
    '-eo pid,user,etime,cmd --sort=-%cpu', -u deploy -o pid, -fC nginx, '-p "$pid" -o etime=',
    -ef --forest, --ppid 1]
  not_reads: [e, auxeww, -auxe, -ex, -e x, -ef -o pid, -eu, -u axe, -uxe, -o environ, $x, -p $x]

pgrep:
  tolerates: anything
  options: -acfilnovwxA -dgGOPrstuU= --list-full --list-name --count --full --ignore-case --newest
    --oldest --exact --parent= --euid= --uid= --delimiter= --inverse --lightweight --pgroup=
    --group= --older= --session= --terminal= --runstates= --ignore-ancestors
  operands: text...
  reads: [-af node, -u deploy -c]
  not_reads: [--signal KILL x]

pidof:
  tolerates: anything
  options: -cqswx -oS=
  operands: text...
  reads: [nginx]
  not_reads: [--unknown]

pstree:
  tolerates: anything
  options: -aAcgGhlnpsStTuUZ -HN= --show-pids --arguments --long --show-parents
  operands: text...
  reads: [-ap, -s 1]
  not_reads: [--unknown]

pmap pwdx:
  tolerates: globs
  options: -dpqxX
  operands: text...
  reads: ['1']
  not_reads: [-n 1]

kill:
  style: posix
  options: -0lL
  forms:
    - {needs: -l -L, operands: text...}
    - {needs: '-0', operands: text}
  reads: [-l, -0 4242]
  not_reads: ['4242', -9 4242, -0 -9 1, 4242 -0]

top:
  options: -1bcHiS -deEnopuU= -w[=]
  needs: -b
  operands: literal
  reads: [-bn1, -b -n 1 -o %MEM -w 200]
  not_reads: ['', -n 1]

free:
  options: -bghklmtvw -cs= --bytes --kilo --mega --giga --kibi --mebi --gibi --human --si --total
    --wide --count= --seconds= --tera --lohi --committed
  reads: [-h, -m -s 1 -c 3]
  not_reads: [--unknown]

vmstat:
  options: -adDfmnstwy -pS= --active --stats --disk --wide --timestamp --unit= --forks --slabs
    --one-header --disk-sum --partition= --no-first
  operands: text...
  reads: [1 5, -SM -w]
  not_reads: [--unknown]

iostat mpstat pidstat:
  options: -AcdhHIklmNprRstTuUvwxyz -CGP= --human --pretty
  operands: text...
  reads: [-xz 1 3, -P ALL 1 2]
  not_reads: [-e touch x]

sar:
  options: -AbBdhHpqrRStuvwWy -einmPs=literal -f=file --human --iface= --dev=
  refuse: {-o: writes a file}
  operands: text...
  reads: [-u 1 3, -n DEV 1 1, -f /var/log/sysstat/sa01]
  not_reads: [-o out 1 1]

iotop:
  options: -abkoPqt -dnpu= --batch --only
  needs: -b --batch
  reads: [-bon1]
  not_reads: ['']

slabtop:
  options: -o -s= --once
  needs: -o --once
  reads: [-o]
  not_reads: ['']

lsof:
  values:
    subject: {like: name, never: '^\+[^LDdcw]', globs: true}
  options: -abhlnNOPRtUVwX -cdpu= -FgiLsST[=]
  operands: subject...
  reads: [-nP -iTCP -sTCP:LISTEN, '-i :8080', +L1, '-p "$pid"', +D /var/log, '-ti:80']
  not_reads: [-Db, +m /etc/shadow]

fuser:
  options: -46acmMsuv -n= --verbose --mount --user --namespace=
  refuse: {-k --kill: kills processes}
  operands: name...
  reads: [-v 8080/tcp, -vm /data]
  not_reads: [-k 8080/tcp, -km /data, $x]

ipcs:
  options: -abclmpqstu -i= --human
  reads: [-m]
  not_reads: [--unknown]

lsns lslocks lsipc lsmem lslogins:
  options: -abJlnru -opt= --json --noheadings --output= --list --raw --notruncate --type= --bytes
  reads: ['', -J]
  not_reads: [--unknown]

prlimit:
  options: -op= --pid= --output= --noheadings --raw --nofile --nproc
  reads: [--pid 1, -p 1 --nofile]
  not_reads: [-p 1 --nofile=5, touch x]

dmesg:
  style: gnu
  options: -deHJkPrStTuwWx -fl= -L[=] --ctime --human --kernel --level= --facility= --decode --raw
    --reltime --notime --nopager --color[=] --time-format= --since= --until= --follow --follow-new
    --userspace --show-delta --json -p --force-prefix --syslog
  refuse:
    -c -C --clear --read-clear: clears the kernel's log
    -D -E -n --console-off --console-on --console-level: changes what the console shows
    -F --file: reads another file
  reads: [-T, '--level=err,warn --ctime']
  not_reads: [-C, -Tc, --read-clear, --c, -n 1]

sysctl:
  values:
    setting: {never: '=', why_not: changes a kernel setting}
  options: -aAbenNX -r= --all --values --names --pattern= --ignore
  refuse: {-w -p -f --write --load --system: changes kernel settings}
  operands: setting...
  reads: [-a, -n vm.swappiness]
  not_reads: [vm.swappiness=10, -w a, -p, --system, '"a$x"']

lscpu:
  options: -abBcJxy -Cep[=] --json --extended[=] --parse[=] --caches[=] --all --online --offline
    --bytes
  reads: ['', -e]
  not_reads: [--sysroot /tmp]

lspci:
  options: -bDkmntvx -ds=
  reads: [-nnk]
  not_reads: [-i /etc/shadow, -q]

lsusb:
  options: -tv -ds=
  reads: [-t]
  not_reads: [-D /etc/shadow]

lshw:
  style: words
  options: -short -businfo -json -xml -quiet -sanitize -numeric -class= -C= -c=
  reads: [-short -C disk]
  not_reads: [-dump out]

dmidecode:
  options: -q -st= --string= --type= --quiet
  reads: [-t memory]
  not_reads: [--dump-bin out]

modinfo:
  options: -adlnp -Fk= --field=
  operands: name...
  reads: [overlay]
  not_reads: [--unknown]

sensors:
  options: -Afju
  operands: text...
  reads: ['']
  not_reads: [-s]

numactl:
  options: -Hs --hardware --show
  needs: -H -s --hardware --show
  reads: [--hardware]
  not_reads: [-N 0 touch x]

nvidia-smi:
  options: -Lq -di= --list-gpus --query --query-gpu= --query-compute-apps= --format= --id=
  reads: ['', --query-gpu=name --format=csv]
  not_reads: [-pm 1, -r, -f out]

sestatus:
  options: -bv
  reads: ['']
  not_reads: [--unknown]

getsebool:
  options: -a
  operands: text...
  reads: [-a]
  not_reads: [--unknown]

aa-status apparmor_status:
  options: --enabled --json --verbose --profiled --enforced --complaining
  reads: ['']
  not_reads: [--unknown]

auditctl:
  options: -ls
  needs: -l -s
  reads: [-l]
  not_reads: [-D, -e 0]

ausearch aureport:
  style: words
  options: -i -m= -k= -c= -ts=literal -te=literal --interpret --summary --failed -au -l
  reads: [-i -ts today]
  not_reads: [--checkpoint out]

chronyc:
  options: -acnNv
  commands:
    tracking sources sourcestats activity ntpdata serverstats:
  reads: [tracking, sources -v]
  not_reads: ['', makestep, -m tracking makestep]

ntpq:
  options: -npw
  needs: -p
  reads: [-pn]
  not_reads: [-c saveconfig]

lsscsi:
  options: -dgHilLstvw --size --long --transport
  reads: [-s]
  not_reads: [--unknown]

numastat:
  options: -cmnvz -p=
  reads: [-m]
  not_reads: [--unknown]

efibootmgr:
  options: -v --verbose
  reads: [-v]
  not_reads: [-B -b 1, -n 2]

hwclock:
  options: -r --show --get
  reads: [--show]
  not_reads: [-w, --show --systohc]

tuned-adm:
  commands: {active list recommend: none}
  reads: [active]
  not_reads: [profile balanced, 'off']

needs-restarting:
  options: -r --reboothint
  needs: -r --reboothint
  reads: [-r]
  not_reads: [--unknown]

zdump:
  values: {zone: '\w[\w+-]*(/[\w+-]+)*'}
  options: -vV -c=
  operands: zone...
  reads: [-v Europe/Berlin]
  not_reads: [/etc/shadow]

getpcaps:
  operands: text...
  reads: ['1']
  not_reads: [--unknown]

ntpstat:
  reads: ['']
  not_reads: [--unknown]
