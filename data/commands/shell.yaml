# Shell builtins, and programs that only compute. docs/catalogue.md gives the format.
# In this folder each entry is parsed alone, so an alias reaches only the anchors of its own entry.

echo true false expr seq sleep factor basename dirname:
  style: plain
  operands: text...
  reads: [-n 1, $anything]

test [:
  style: test
  reads: [-f /etc/hosts, '-n "$x"', '"$a" = yes', '"$n" -gt 80', -d /srv/*, -v HOME]
  not_reads: ["-v 'a[$(id)]'", '-v "$x"', '"$a" "$b"', -n $x]

printf:
  style: posix
  values:
    format: {never: '%[^a-zA-Z%]*[hjlLtz]*n', why_not: sets a variable}
  refuse: {-v: sets a variable}
  operands: format text...
  reads: ['%s\n a $b', -- ---, '%s -v']
  not_reads: [-v PATH x, '%n PATH', '"$format" x']

read:
  style: posix
  values:
    variable:
      is: '[a-z_][a-z0-9_]*'
      never: proxy|^npm_
      why_not: may be a variable that programs obey
  options: -rs -dnNtp=
  operands: variable...
  reads: [-r line, -r _ used rest]
  not_reads: [PATH, "'a[$(id)]'", $name, http_proxy]

type which whereis:
  tolerates: globs
  options: -abfmpPst --all
  operands: text...
  reads: [-a python3, nginx docker]
  not_reads: [--read-alias ls]

command:
  style: posix
  options: -pvV
  needs: -v -V
  operands: text...
  reads: [-v docker]
  not_reads: [rm x, rm -v x]

pwd:
  options: -LP
  reads: ['', -P]
  not_reads: [--unknown]

ulimit:
  options: -HSabcdefiklmnpqrstuvxPRT
  reads: [-n, -Ha]
  not_reads: [-n 1024]

umask:
  options: -pS
  reads: ['']
  not_reads: ['000']

env printenv:
  why_not: shows the environment, which may hold secrets
  not_reads: ['', AWS_SECRET_ACCESS_KEY]

date:
  style: gnu
  values:
    format: {is: '\+.*', globs: true, why_not: sets the clock}
  options: -uR -d=any -r=name -f=file -I[=] --utc --universal --date=any --reference=name
    --file=file --iso-8601[=] --rfc-3339= --rfc-email --rfc-2822 --debug --resolution
  refuse: {-s --set: sets the clock}
  operands: format
  reads: ['', -Iseconds, -d yesterday +%F, '-d "$when" +%s', -u --rfc-3339=ns]
  not_reads: [-s 10:00, --se=10:00, '010100002030', -us now, $x]

cal ncal:
  options: -13hjwyMS -ABm=
  operands: text...
  reads: [-3, 3 2024]
  not_reads: [--unknown]

numfmt:
  options: -z -d= --to= --from= --field= --format= --header[=] --suffix= --padding= --round=
    --from-unit= --to-unit= --delimiter= --invalid= --grouping
  operands: text...
  tolerates: anything
  reads: [--to=iec 4096]
  not_reads: [--unknown]

bc:
  options: -lqs
  reads: [-l]
  not_reads: [script.bc]

getconf:
  options: -a
  operands: text name
  reads: [PAGESIZE, -a]
  not_reads: [-v spec X]

locale:
  options: -ackmv
  operands: text...
  reads: ['', -a]
  not_reads: [--unknown]
