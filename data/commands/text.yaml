# Programs that show or filter the contents of files.

cat:
  style: gnu
  tolerates: anything
  options: -AbeEnstTuv --show-all --number-nonblank --show-ends --number --squeeze-blank
    --show-tabs --show-nonprinting
  operands: file...
  reads: [-A /etc/hosts, '*.conf', a -n -- -b]
  not_reads: [--unknown]

head tail:
  style: gnu
  tolerates: anything
  options: -0123456789fFqvz -cns= --bytes= --lines= --quiet --silent --verbose --follow[=] --retry
    --pid= --zero-terminated --sleep-interval=
  operands: file...
  reads: [-20 a, -n -5 a, -n +2, --lines=5 *.log, -100f a, -n $count a]
  not_reads: [--unknown]

tac:
  tolerates: anything
  options: -br -s=
  operands: file...
  reads: [app.log]
  not_reads: [--unknown]

rev:
  tolerates: anything
  operands: file...
  reads: ['', a]
  not_reads: [--unknown]

nl:
  tolerates: anything
  options: -p -bdfhilnsvw= --body-numbering= --number-width= --number-separator=
  operands: file...
  reads: [-ba a]
  not_reads: [--unknown]

cut:
  style: gnu
  tolerates: anything
  options: -nsz -bcdf= --bytes= --characters= --delimiter= --fields= --complement
    --only-delimited --output-delimiter= --zero-terminated
  operands: file...
  reads: ["-d: -f1 /etc/passwd", -c -80]
  not_reads: [--unknown]

tr:
  style: plain
  operands: text...
  reads: [-d x, "[:lower:] [:upper:]"]

paste:
  tolerates: anything
  options: -sz -d= --serial --delimiters=
  operands: file...
  reads: [-sd+ -]
  not_reads: [--unknown]

join:
  tolerates: anything
  options: -iz -12aejotv= --header --ignore-case --nocheck-order
  operands: file...
  reads: [-1 2 a b]
  not_reads: [--unknown]

comm:
  tolerates: anything
  options: -123z --nocheck-order --total --output-delimiter=
  operands: file...
  reads: [-23 a b]
  not_reads: [--unknown]

fold fmt:
  tolerates: anything
  options: -0123456789bcstu -w= --width= --spaces
  operands: file...
  reads: [-w 80 a]
  not_reads: [--unknown]

expand unexpand:
  tolerates: anything
  options: -ai -t= --tabs=
  operands: file...
  reads: [-t 4 a]
  not_reads: [--unknown]

column:
  tolerates: anything
  options: -etxJL -closNRHTW= --table --json --separator= --output-separator= --table-columns= -d
    --table-noheadings --table-hide= --table-right= --output-width=
  operands: file...
  reads: [-t, '-t -s, a.csv']
  not_reads: [--unknown]

sort:
  style: gnu
  options: -bcCdfghiMmnRrsuVz -kSt= --ignore-leading-blanks --dictionary-order --ignore-case
    --general-numeric-sort --human-numeric-sort --month-sort --numeric-sort --random-sort --reverse
    --version-sort --check[=] --key= --merge --stable --buffer-size= --field-separator= --unique
    --parallel= --sort= --zero-terminated --debug
  refuse:
    -o --output -T --temporary-directory: writes a file
    --compress-program: runs a program
    --files0-from --random-source: reads another file
  operands: file...
  reads: [-rn, '-t: -k3,3n /etc/passwd', a --rev, /var/log/*.log]
  not_reads: [-o out a, -uo a a, a --out=b, --compress-program=x, '*', '"$x"']

uniq:
  style: gnu
  options: -cdDiuz -fsw= --count --repeated --all-repeated[=] --ignore-case --unique --skip-fields=
    --skip-chars= --check-chars= --group[=]
  operands: file
  reads: [-c, -f 1 a]
  not_reads: [a b, '- b', /tmp/*.txt]

shuf:
  options: -rz -in= --head-count= --input-range=
  refuse: {-o --output: writes a file}
  operands: file
  reads: [-n 5 a]
  not_reads: [-o out a]

grep egrep fgrep:
  style: gnu
  tolerates: globs
  options: -0123456789abcEFGhHiIlLnoPqrRsTUvwxyzZ -ABCDm= -e=any -f=file --extended-regexp
    --fixed-strings --basic-regexp --perl-regexp --regexp=any --file=file --ignore-case
    --no-ignore-case --word-regexp --line-regexp --null-data --no-messages --invert-match
    --max-count= --byte-offset --line-number --line-buffered --with-filename --no-filename --label=
    --only-matching --quiet --silent --binary-files= --text --recursive --dereference-recursive
    --include= --exclude= --exclude-from=file --exclude-dir= --files-without-match
    --files-with-matches --count --initial-tab --null --before-context= --after-context= --context=
    --group-separator=any --no-group-separator --color[=] --colour[=] --binary --devices=
  refuse: {-d --directories: may read whole trees; use -r}
  forms:
    - needs: [-r -R --recursive --dereference-recursive, -e -f --regexp --file]
      operands: tree... or-here
    - {needs: -r -R --recursive --dereference-recursive, operands: text tree... or-here}
    - {needs: -e -f --regexp --file, operands: file...}
    - text file...
  reads: [-c 502 access.log, -e --delete a, -rn x /var/log --include=*.log, -A8 x, -i x *.log,
    '-e "$x" a', '-- "$x" a']
  not_reads: [-d recurse x /, --dir=recurse x /, '"$x" a', x $files]

zgrep zegrep zfgrep bzgrep xzgrep zstdgrep:
  # Scripts that hand their options to a shell, so fewer are trusted than for grep.
  values:
    count: '\d+'
  options: -acEFhHilLnoPqsvwx -ABCm=count -e=any --count --ignore-case --no-filename --text
  forms:
    - {needs: -e, operands: file...}
    - text file...
  reads: [-c error /var/log/syslog.*.gz, -A 3 -e x a.gz]
  not_reads: [-r x /etc, -f patterns a.gz]

rg:
  options: -0abcFHiIlLnNoPpqsSuUvwx. -ABCdgjmMrtT= -e=any -f=file --regexp=any --file=file --glob=
    --iglob= --type= --type-not= --max-count= --max-depth= --max-columns= --max-filesize= --context=
    --after-context= --before-context= --replace= --color= --sort= --sortr= --count --count-matches
    --files --files-with-matches --files-without-match --fixed-strings --follow --hidden
    --ignore-case --smart-case --invert-match --json --line-number --no-line-number --no-heading
    --heading --no-filename --with-filename --no-ignore --no-messages --only-matching --multiline
    --pcre2 --quiet --stats --text --trim --vimgrep --word-regexp --column --null
  refuse: {--pre --hostname-bin -z --search-zip: runs a program}
  forms:
    - {needs: --files, operands: name... or-here}
    - {needs: -e -f --regexp --file, operands: tree... or-here}
    - text tree... or-here
  reads: [-n error /var/log, --files /srv, "-g '*.conf' listen /etc/nginx"]
  not_reads: [--pre sh x, x *]

sed:
  style: gnu
  options: -nErsuz -l= -e=sed --quiet --silent --regexp-extended --separate --unbuffered
    --null-data --posix --sandbox --debug --expression=sed --line-length=
  refuse: {-i -I --in-place: edits files in place, -f --file: runs a script that is not shown}
  forms:
    - {needs: -e --expression, operands: file...}
    - sed file...
  reads: ['-n 10,20p a', "-e '/^#/d' -e '/^$/d' a", s/a/b/g]
  not_reads: [-i s/a/b/ a, s/a/b/ a --in-pl, -ni 1p a, s/a/b/e, "-e p -e 'w out'", -f s, '"$x" a',
    p *]

awk gawk mawk nawk:
  style: posix
  values:
    input: {like: file, never: ^/inet, globs: true, why_not: opens a network connection}
  options: -Fv=
  refuse: {-f -E -i -l --file --include --load: runs a script that is not shown}
  operands: awk input...
  reads: ["-F: '{print $1}' /etc/passwd", '-v n="$n" NR==n /var/log/*.log']
  not_reads: [-f s, -i inplace 1 a, "'{system($1)}'", 1 /inet/tcp/0/example.com/80, '"$x"']

jq:
  values:
    filter:
      # These words count inside strings too, since a string can hold \(code).
      never: '(^|[^.\w])(env|ENV|import|include|modulemeta)\b'
      why_not: may read the environment or another file
  options: -acCeMnrRjsS --compact-output --raw-output --join-output --ascii-output --null-input
    --raw-input --slurp --sort-keys --exit-status --color-output --monochrome-output --tab --indent=
    --unbuffered --stream --seq --arg=text=any --argjson=text=any --slurpfile=text=file
    --rawfile=text=file
  operands: filter file...
  reads: ['', . a.json, -r .spec.env, '--arg n "$n" .name', -c .a /srv/*.json]
  not_reads: [-n env, "-n '$ENV.HOME'", "-n '\"\\(env)\"'", -f prog, "'include \"a\"; .'", '"$x"']

yq:
  values:
    # Some versions open a lone operand as a file.
    path: {like: file, is: '(\.[\w-]*|\[\d*\]|[ |]|keys|length)+|[\w./-]+\.(ya?ml|json)'}
  options: -rP
  refuse: {-i --inplace --in-place: edits files in place}
  operands: path file...
  reads: [.services.web.image compose.yaml]
  not_reads: [-i .a=1 a.yaml, "'load(\"/etc/shadow\")'", "'env(HOME)'"]

diff:
  style: gnu
  tolerates: globs
  options: -0123456789abBcdeEinNpqrstTuwyZ -CFIUWx= --brief --report-identical-files --context[=]
    --unified[=] --side-by-side --width= --suppress-common-lines --recursive --new-file --exclude=
    --ignore-case --ignore-all-space --ignore-space-change --ignore-blank-lines
    --ignore-trailing-space --ignore-matching-lines= --strip-trailing-cr --text --label= --color[=]
    --minimal --no-dereference --normal --left-column --show-c-function --expand-tabs --initial-tab
    --tabsize= --suppress-blank-empty --ignore-tab-expansion
  refuse: {--from-file --to-file --exclude-from: reads another file}
  values:
    # Given a directory, it shows the files in it even without -r.
    compared:
      like: tree
      file_if:
        - '^/dev/null$|^<\(.*\)$'
        - '|(\w\.(conf|cfg|cnf|ini|toml|ya?ml|json|xml|txt|md|csv|log|sql|sh|py'
        - '|rb|php|ts|html|css|lock|list|service|properties)|Dockerfile|Makefile'
        - '|(^|/)(hosts|hostname|fstab|crontab|sshd?_config|Caddyfile|Gemfile|Procfile))'
        - '(~|\.(bak|old|new|orig|save|prev|dist|example|rpm\w+|dpkg-\w+|\d[\d-]*))?$'
  forms:
    - {needs: -q --brief, operands: file...}  # Of a directory it shows only names.
    - {needs: -r --recursive, operands: tree...}
    - compared...
  reads: [-u a b, -rq /srv/a /srv/b]
  not_reads: [--from=/etc/shadow a, -l a b]

cmp:
  tolerates: anything
  options: -bls -in= --silent --quiet --verbose --bytes=
  operands: file...
  reads: [-s a b]
  not_reads: [--unknown]

od:
  tolerates: anything
  options: -abcdfhilosvx -AjNt= -w[=] --address-radix= --format= --read-bytes= --skip-bytes=
    --endian= --output-duplicates --width[=]
  operands: file...
  reads: [-An -tx1 -N16 a]
  not_reads: [--unknown]

hexdump hd:
  options: -bcCdovx -ens=
  operands: file...
  reads: [-C -n 64 a]
  not_reads: [-f /etc/shadow]

xxd:
  style: words
  options: -a -b -e -i -p -ps -u -c= -g= -l= -s=
  operands: file
  reads: [-l 64 a]
  not_reads: [a out, -r dump out]

strings:
  values:
    input: {like: file, never: ^@, globs: true, why_not: is a file of options}
    size: '\d+|[a-zA-Z]'
  options: -0123456789adfw -ent=size --all --bytes=size --radix=size --print-file-name
  operands: input...
  reads: [-n 8 /usr/bin/app]
  not_reads: ['@/etc/shadow']

base64 base32:
  tolerates: globs
  options: -d -w= --decode --wrap= --ignore-garbage
  operands: file
  reads: [-d, -w0 a]
  not_reads: [a -o out]

iconv:
  options: -cls -ft= --from-code= --to-code= --list
  refuse: {-o --output: writes a file}
  operands: file...
  reads: [-f latin1 -t utf8 a]
  not_reads: [a -o out]

less more zless zmore:
  values:
    input: {like: file, never: '^\+', why_not: is a command for the pager}
  options: -FimMnNRrsSX
  operands: input...
  reads: [/var/log/syslog, -SN a]
  not_reads: [-o copy, "'+!id' a"]
