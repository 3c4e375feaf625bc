# Servers' own checks, and programs of which only the version may be asked.
# `PROGRAM --version` and `PROGRAM --help` are reads for every program in this folder.

nginx openresty:
  options: -qtTvV
  needs: -t -T -v -V
  reads: [-t, -V, -qT]
  not_reads: ['', -s reload, -t -c /tmp/nginx.conf, -t -g x]

apachectl apache2ctl httpd apache2:
  style: words
  values: {dump: DUMP_(VHOSTS|MODULES|RUN_CFG|INCLUDES)}
  options: -v -V -t -S -M -l -D=dump configtest
  needs: -v -V -t -S -M -l configtest
  reads: [-v, -S, -t -D DUMP_VHOSTS]
  not_reads: ['', restart, -k stop, -t -f /tmp/conf]

sshd:
  options: -tTV -C=
  needs: -t -T -V
  reads: [-T]
  not_reads: ['', -p 2222, -t -f /etc/shadow, -t -E out]

ssh:
  options: -V -Q=
  needs: -V -Q
  reads: [-V]
  not_reads: [example.com, -V example.com]

haproxy:
  options: -v
  needs: -v
  reads: [-vv]
  not_reads: [-f haproxy.cfg]

postconf:
  values:
    parameter: {never: =, why_not: changes a setting}
  options: -dhnx
  operands: parameter...
  reads: [-n, myhostname]
  not_reads: [-e a=b, a=b]

postqueue:
  options: -jp
  needs: -j -p
  reads: [-p]
  not_reads: [-f]

mailq pg_lsclusters:
  reads: ['']
  not_reads: [-q]

pg_isready:
  values: {here: 'localhost|127\.0\.0\.1|/[\w/.-]*', word: '[\w-]+'}
  options: -q -h=here -dptU=word
  reads: ['', -h localhost -p 5432]
  not_reads: [-h example.com, -d host=example.com]

php:
  options: -mv --ini
  needs: -m -v --ini
  reads: [-v, -m]
  not_reads: [a.php, -r x, -i]

python python2 python3 psql mysql mariadb mysqld postgres pg_dump rustc cargo:
  options: -V
  needs: -V
  reads: [-V, --version]
  not_reads: ['', a, -c x]

node nodejs ruby perl redis-server redis-cli:
  options: -v
  needs: -v
  reads: [-v, --version]
  not_reads: ['', -e x, -v a]

java javac:
  style: words
  options: -version
  needs: -version
  reads: [-version]
  not_reads: [-jar app.jar]

go caddy terraform:
  commands: {version: none}
  reads: [version]
  not_reads: [run a, env]

bash zsh gcc g++ cc clang make cmake rsync ldd gpg vim mongod mongosh sqlite3 ansible aws logrotate nano patch tcpdump strace:
  why_not: is a read only with --version
  reads: [--version]
  not_reads: ['', a, --version a]
