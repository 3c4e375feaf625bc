# Network state, firewalls, probes and certificates.
# The target of a probe must be written out: a computed one could carry data away.

ip:
  style: words
  leading: -4 -6 -br -brief -c -color -d -details -h -human -j -json -o -oneline -p -pretty -r
    -resolve -s -stats -statistics -f= -family= -n= -netns= --brief --color --json --oneline
  commands:
    a ad add addr addre addres address n ne nei neig neigh neighbor neighbour ru rul rule:
      operands: none
      commands: {s sh sho show l li lis list ls lst: text...}
    r ro rou rout route:
      operands: none
      commands: {sh sho show l li lis list ls lst s g ge get: text...}
    l li lin link:  # Here `s` means set.
      operands: none
      commands: {sh sho show list ls lst: text...}
    maddr maddress mroute tunnel tuntap netns netconf vrf nexthop:
      operands: none
      commands: {show list: text...}
  reads: [a, -br addr show, -s link show eth0, route get 192.0.2.1, rule list, r s table all]
  not_reads: [a f dev eth1, l s eth0 down, addr add 192.0.2.5/24 dev eth0, r del default, -batch f,
    -b f, netns exec a sh, a $x]

ss:
  style: gnu
  options: -046aeHilmMnoOprsStTuwxZ -Af= --all --listening --numeric --resolve --options --extended
    --memory --processes --info --summary --tcp --udp --unix --raw --ipv4 --ipv6 --no-header
    --oneline --family= --query= -bdz --bpf --tos --cgroup --context --packet --sctp --mptcp --vsock
    --threads --socket=
  refuse: {-K --kill: closes sockets, -D --diag: writes a file, -F --filter: reads another file}
  operands: text...
  reads: [-tlnp, -tan state time-wait, "-tn '( dport = :5432 )'"]
  not_reads: [-K dst 192.0.2.7, -tK, --ki, -D out, $x]

netstat:
  tolerates: anything
  options: -46aceginloprstuvwWx --all --listening --numeric --program --programs --tcp --udp --route
    --interfaces --statistics --wide --inet
  operands: text...
  reads: [-tulpn, -rn]
  not_reads: [--unknown]

ifconfig:
  options: -asv
  operands: text
  reads: [-a, eth0]
  not_reads: [eth0 down, eth0 192.0.2.5]

route:
  options: -46env
  reads: [-n]
  not_reads: [del default]

arp:
  options: -aenv -i=
  operands: literal
  reads: [-an]
  not_reads: [-d 192.0.2.1, -s a b]

ethtool:
  options: -acgiklPST --driver --statistics --show-features --show-ring
  operands: text
  reads: [eth0, -S eth0]
  not_reads: [-s eth0 speed 100, -K eth0 tso off, -r eth0]

bridge tc:
  style: words
  leading: -s -d -j -p
  commands:
    link fdb vlan mdb qdisc class filter: {operands: none, commands: {show list ls: text...}}
  reads: [-s qdisc show dev eth0, link]
  not_reads: [qdisc del dev eth0 root, -b f]

brctl:
  commands: {show showmacs showstp: text...}
  reads: [show]
  not_reads: [delbr br0]

nmcli:
  options: -pt -fg= --terse --pretty --fields= --active
  operands: none
  commands:
    d dev device c con conn connection g general:
      operands: none
      commands: {show status: text...}
  reads: [device status, con show --active]
  not_reads: [con down eth0, -s con show wifi, con show wifi --show-secrets]

nstat:
  options: -asz
  needs: -s
  operands: text...
  reads: [-asz]
  not_reads: ['']

conntrack:
  options: -CLS -p= --count --dump --stats
  needs: -C -L -S --count --dump --stats
  reads: [-L]
  not_reads: [-F, -L -z]

wg:
  operands: none
  commands: {show: text}
  reads: [show, show wg0]
  not_reads: [showconf wg0, show wg0 private-key, show all dump, set wg0 listen-port 1]

iptables ip6tables iptables-legacy iptables-nft:
  options: -LnSvVwx -t= --list --list-rules --numeric --verbose --exact --line-numbers --line
    --table= --wait
  needs: -L -S -V --list --list-rules
  operands: text...
  reads: [-L -n -v --line-numbers, -t nat -S, -nvL INPUT]
  not_reads: [-F, -L -Z, -LZ, -A INPUT -j DROP, -L --modprobe=x]

iptables-save ip6tables-save:
  options: -c -t= --counters --table=
  reads: ['', -t nat]
  not_reads: [-f out, -M prog]

nft:
  values:
    word: '[\w.-]+'  # nft joins its arguments, so a `;` would start another command.
  options: -ajnNsty --handle --json --numeric --stateless --terse
  commands: {list: word...}
  reads: [list ruleset, -a list chain inet filter input]
  not_reads: [flush ruleset, "list 'ruleset; flush ruleset'", -f rules]

ipset:
  options: -nt
  commands: {list: text}
  reads: [list -n]
  not_reads: [flush, list -f out]

ufw:
  commands:
    status show: text
    version:
    app: {commands: {list info: text}}
  reads: [status verbose, app list]
  not_reads: [allow 22, disable]

firewall-cmd:
  options: --state --list-all --list-all-zones --list-ports --list-services --list-rich-rules
    --list-interfaces --list-sources --list-forward-ports --get-active-zones --get-default-zone
    --get-zones --get-services --query-port= --query-service= --zone= --permanent --info-zone=
  reads: [--list-all --zone=public]
  not_reads: [--reload, --add-port=80/tcp]

fail2ban-client:
  commands: {status banned ping version: text...}
  reads: [status sshd]
  not_reads: [unban --all, set sshd banip 192.0.2.1]

ping ping4 ping6:
  options: -46DnOqv -ciIMstwW=literal
  refuse: {-f -l: floods the network}
  operands: literal
  reads: [-c 3 -W1 example.com]
  not_reads: [-f example.com, '-c1 "$target"', '-c1 "a$x"']

traceroute traceroute6:
  options: -46InTU -fimpqw=literal
  operands: literal
  reads: [-n -m 12 example.com]
  not_reads: ['"a$x"']

tracepath:
  options: -46bn -lmp=literal
  operands: literal
  reads: [-n example.com]
  not_reads: ['"a$x"']

mtr:
  options: -46bnrTuwz -ciP=literal --report --report-wide --report-cycles=literal --no-dns --tcp
  needs: -r -w --report --report-wide
  operands: literal
  reads: [-rwc 5 example.com]
  not_reads: [-r -F hosts]

dig:
  values:
    query: {never: '^\+(tls-|https|http-)', why_not: reads a key or sends a web request}
  options: -46r -cpqtx=literal
  operands: query...
  reads: [+short example.com MX, '@192.0.2.53 -x 192.0.2.1']
  not_reads: [-f names, -k key a, '"a$x"']

host:
  options: -46adrTv -tW=literal
  operands: literal literal
  reads: [-t mx example.com]
  not_reads: ['"a$x"']

nslookup:
  options: -qt=literal  # -query=... and -type=...
  commands: {'*': literal}  # Given no name, it takes names from its input.
  reads: [-type=mx example.com, example.com 192.0.2.53]
  not_reads: ['"a$x"', '', -type=mx, '- 192.0.2.53']

curl:
  values:
    local-url:
      is:
        - '(?i)(https?://)?(localhost|127\.\d{1,3}\.\d{1,3}\.\d{1,3}|\[::1\]|0\.0\.0\.0)'
        - '(:\d+)?(/[^{}\[\]\\\s]*)?'
      never:
        # The APIs of Docker, etcd, Vault, Consul, the kubelet and Caddy answer a GET with secrets.
        - '(?i)^[^/]*(//)?[^/]*:0*(237[569]|8200|8500|1025[05]|2019)([/?]|$)'
        - '|\b(env|environ|secrets?|credentials?|heapdump|configprops|phpinfo)\b'
        - '|\b(shutdown|restart|reload|quit|quitquitquit|kill|flush|purge|delete|_method)\b'
        - '|^[^?]*%'
      globs: true
      why_not: is not a plain address on this host
    method: GET|HEAD
    discard: /dev/null|/dev/stdout|-
    header: {never: '(?i)^@|method|[\r\n]', why_not: reads a file or changes the method}
    write-out: {never: '^@|%output', why_not: reads or writes a file}
  options: -046fgGiIkNsSv# -m= -A=header -H=header -X=method -oD=discard -w=write-out --silent
    --show-error --fail --fail-with-body --head --include --insecure --verbose
    --compressed --ipv4 --ipv6 --http1.0 --http1.1 --http2 --no-buffer --no-progress-meter --globoff
    --max-time= --connect-timeout= --retry= --retry-delay= --retry-connrefused --max-redirs=
    --noproxy= --header=header --user-agent=header --request=method --output=discard
    --dump-header=discard --write-out=write-out --url=local-url --no-keepalive --retry-max-time=
    --http2-prior-knowledge --tlsv1.2 --tlsv1.3
  refuse:
    -d -F -T --data --data-raw --data-binary --data-urlencode --form --json --upload-file: sends data
    -O --remote-name: writes a file
    -L --location: follows redirects, which may lead to any host
  operands: local-url...
  reads:
    - -fsS http://127.0.0.1:3000/api/status?full=1
    - -s -o /dev/null -w '%{http_code}' localhost:8080/health
    - "-skI -H 'Host: example.com' https://localhost/"
    - --url http://localhost/health
  not_reads:
    - -sL localhost/health
    - --url https://example.com/
    - https://example.com/
    - http://localhost.example.com/
    - http://localhost@example.com/
    - http://localhost:80@example.com/
    - file:///etc/shadow
    - localhost example.com
    - -X POST localhost
    - -d a=1 localhost
    - -so out localhost
    - -H @/etc/shadow localhost
    - -K options localhost
    - -x example.com localhost
    - -L localhost/go?to=example.com
    - localhost:2375/containers/app/json
    - localhost:8080/actuator/env
    - '"http://localhost/$path"'

wget:
  why_not: follows redirects, which may lead to any host; use curl
  reads: [--version]
  not_reads: [-qO- localhost, --spider -q localhost]

openssl:
  style: words
  values:
    path: {like: file, never: ':', globs: true, why_not: may be a URL}
  commands:
    version: {options: -a -v -d -b -o -f -p}
    x509 crl:
      options: -in=path -inform= -noout -text -dates -startdate -enddate -subject -issuer -serial
        -fingerprint -sha1 -sha256 -md5 -hash -subject_hash -issuer_hash -modulus -pubkey -purpose
        -email -ocsp_uri -ext= -checkend= -checkhost= -checkip= -nameopt= -certopt= -dateopt=
        -lastupdate -nextupdate -ocspid
    crl2pkcs7: {options: -nocrl -certfile=path}
    pkcs7: {options: -in=path -inform= -print_certs -noout -text}
    req:
      options: -in=path -inform= -noout -text -subject -verify -modulus -pubkey
      needs: -in
    verify:
      options: -CAfile=path -CApath=name -untrusted=path -verbose -show_chain -partial_chain
        -purpose= -verify_hostname=
      operands: path...
    ciphers: {options: -v -V -s -tls1_2 -tls1_3, operands: text}
    dgst md5 sha1 sha256 sha512: {options: -md5 -sha1 -sha256 -sha512 -hex -r, operands: file...}
  reads: [x509 -in app.crt -noout -dates, x509 -checkend 600 -noout, version -a,
    verify -CAfile ca.pem app.crt]
  not_reads: [x509 -in a -out b, rsa -in app.key, pkey -in app.key -text, req -new, genrsa, '',
    x509 -engine x, 'crl -in http://example.com/a', 's_client -connect localhost:6379']

ssh-keygen:
  options: -lLv -E= -f=file
  needs: [-l -L, -f]
  reads: [-lf /etc/ssh/ssh_host_ed25519_key.pub]
  not_reads: [-t ed25519 -f key, -f key, -yf key, -R host]

certbot:
  commands: {certificates: none}
  reads: [certificates]
  not_reads: [renew, '']
