# Programs that show names and metadata, and those that show archives.

ls dir vdir:
  style: gnu
  tolerates: anything
  options: -1aAbBcCdfFgGhHiklLmnNopqQrRsStuUvxXZ -ITw= --all --almost-all --author --escape
    --block-size= --color[=] --directory --classify[=] --file-type --format= --full-time
    --group-directories-first --no-group --human-readable --si --hide= --inode --ignore=
    --dereference --numeric-uid-gid --literal --quote-name --quoting-style= --reverse --recursive
    --size --sort= --time= --time-style= --width= --context --indicator-style= --zero
    --ignore-backups --dereference-command-line --kibibytes --hide-control-chars
    --show-control-chars --tabsize=
  operands: name... or-here
  reads: [-la /srv, -ltr --time-style=long-iso, -d *, -l $(which x), /srv -l --colo]
  not_reads: [--unknown]

stat:
  style: gnu
  tolerates: anything
  options: -Lft -c=any --dereference --file-system --format= --printf= --terse --cached=
  operands: name...
  reads: ["-c '%y %n' $files"]
  not_reads: [--unknown]

readlink realpath:
  tolerates: anything
  options: -efmnqsvzLP --canonicalize --canonicalize-existing --canonicalize-missing --no-newline
    --quiet --relative-to=name --relative-base=name --no-symlinks --zero
  operands: name...
  reads: [-e /srv/app/current, $(which java)]
  not_reads: [--unknown]

namei:
  tolerates: anything
  options: -lmnovx --long --modes --owners
  operands: name...
  reads: [-l /srv/app]
  not_reads: [--unknown]

du:
  style: gnu
  tolerates: globs
  options: -0abcDhHkLlmPsSx -Bdt= -X=file --all --apparent-size --block-size= --bytes --total
    --max-depth= --human-readable --inodes --si --summarize --threshold= --time[=] --time-style=
    --exclude= --exclude-from=file --one-file-system --separate-dirs --dereference --null
    --dereference-args --count-links --no-dereference
  refuse: {--files0-from: shows the contents of a file as names}
  operands: name... or-here
  reads: [-sh *, -xh --max-depth=1 /, -hd1 /var]
  not_reads: [--files0-from=/etc/shadow, -sh $x]

wc:
  style: gnu
  tolerates: globs
  options: -clLmw --bytes --chars --lines --max-line-length --words --total=
  refuse: {--files0-from: shows the contents of a file as names}
  operands: file...
  reads: [-l *.log]
  not_reads: [--files0=/etc/shadow, $x]

file:
  options: -0bhikLNprs -eF= --brief --mime --mime-type --mime-encoding --dereference --keep-going
    --no-dereference --special-files --extension --separator= --no-pad --print0 --raw
  refuse: {-C --compile: writes a file, -z -Z: runs a decompressor}
  operands: name...
  reads: [-bi /usr/bin/app, /usr/local/bin/*]
  not_reads: [-C -m local.magic, -f /etc/shadow, $x]

tree:
  style: words  # In a cluster, -L and -I take the next word and the other letters still count.
  options: -a -A -c -C -d -D -f -F -g -h -i -J -l -n -N -p -r -s -t -u -v -x -ad -da -ah -fi -if -pug
    -pugh -L1 -L2 -L3 -I= -P= -L= -aL= -dL= --dirsfirst --du --si --noreport --prune --inodes --filelimit=
    --charset= --timefmt= --sort= --gitignore --matchdirs --ignore-case
  refuse: {-o -R: writes a file}
  operands: name... or-here
  reads: [-L 2 /srv, -a -I node_modules --du]
  not_reads: [-o out, -Lo 2 out, -Io x out, --fromfile /etc/shadow]

getfacl:
  tolerates: anything
  options: -acdeEnpRsLPt --absolute-names --recursive --omit-header --numeric --tabular
  operands: name...
  reads: [-R /srv/app]
  not_reads: [--unknown]

lsattr getcap:
  tolerates: anything
  options: -adlnprRv
  operands: name...
  reads: [/usr/bin/ping]
  not_reads: [--unknown]

find:
  style: words
  options: >-
    ( ) ! , -H -L -P -O1 -O2 -O3 -a -and -o -or -not -depth -daystart -follow -mount -xdev -noleaf
    -nowarn -warn -ignore_readdir_race -maxdepth= -mindepth= -regextype= -empty -executable
    -readable -writable -true -false -nouser -nogroup -name=any -iname=any -path=any -ipath=any
    -wholename=any -iwholename=any -lname=any -ilname=any -regex=any -iregex=any -type= -xtype=
    -fstype= -size= -perm=any -user= -group= -uid= -gid= -inum= -links= -used= -amin= -atime= -cmin=
    -ctime= -mmin= -mtime= -newer=name -anewer=name -cnewer=name -samefile=name -newermt= -newerat=
    -newerct= -newerBt= -context= -print -print0 -printf=any -ls -prune -quit
  refuse:
    -delete: deletes files
    -fprint -fprint0 -fprintf -fls: writes a file
    -exec -execdir -ok -okdir: runs a command
  operands: name... or-here
  reads:
    - / -xdev -type f -size +1G -mtime -7
    - /srv ( -name '*.tmp' -o -name -delete ) ! -perm -u+w -printf '%s %p\n'
    - /var/log/* -newermt "$since" -name "$name"
  not_reads: [. -delete, -- . -delete, . -fprint out, . $x, '* -print', . -name *, . -name $x,
    -files0-from /etc/shadow]

locate plocate mlocate:
  options: -0Abceirw -ln= --count --existing --ignore-case --limit= --regex --basename
  operands: text...
  reads: [-i nginx.conf]
  not_reads: [-d /etc/shadow x]

md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum sum shasum:
  tolerates: globs
  options: -bcrstwz -al= --binary --check --tag --text --zero --quiet --status --strict
    --ignore-missing --algorithm=
  operands: file...
  reads: [app.tar.gz, -c SHA256SUMS]
  not_reads: [--unknown]

gzip bzip2 xz zstd lzma pigz gunzip bunzip2 unxz unzstd:
  options: -cdfklqtv --stdout --to-stdout --decompress --uncompress --list --test --quiet --verbose
    --keep
  forms:
    - {needs: -c --stdout --to-stdout, operands: file...}
    - {needs: -d --decompress --uncompress, operands: none}  # It overrides an earlier -l or -t.
    - {needs: -c -l --list -t --test, operands: file...}
  reads: [-dc syslog.2.gz, -l a.gz, -t /var/backups/*.gz]
  not_reads: [a.gz, -d a.gz, -td a.gz, -rc /etc, -c -o out a, -dc --rm a]

zcat bzcat xzcat zstdcat lzcat lz4cat:
  options: -fq --force --quiet
  operands: file...
  reads: [-f /var/log/syslog*]
  not_reads: [-r /etc, -o out a.zst]

tar:
  style: tar
  values:
    archive: {like: file, never: '^[^/]*[:*?[]', globs: true, why_not: may be on another host}
  options: -tvzjJa -f=archive --list --verbose --gzip --bzip2 --xz --zstd --file=archive --wildcards
    --exclude= --numeric-owner --full-time --totals --gunzip --auto-compress --utc --ignore-case
    --no-anchored
  refuse: {-x --extract --get: unpacks files, -c -r -u -A --create --delete: writes an archive}
  needs: -t --list
  operands: text...
  reads: [-tzf app.tar.gz, tfv app.tar etc/, --list --file=/srv/a.tar]
  not_reads: [xf a.tar, -tf host:a.tar, -tf a --index-file=out, -tf a -I prog, tfI a prog,
    -tf a --to-command=sh, -f a]

unzip:
  style: posix
  options: -lqtvzZ1
  needs: -l -t -v -z -Z
  values:
    archive: {like: file, never: ^-, globs: true, why_not: may cancel an earlier option}
  operands: archive literal...
  reads: [-l assets.zip, -tq a.zip]
  not_reads: [a.zip, -o a.zip, a.zip -l, -l --l a.zip, -l -- -l a.zip]

zipinfo:
  options: -12hlmstTvz
  operands: file text...
  reads: [-1 a.zip]
  not_reads: [--unknown]

readelf:
  options: -adehlnrsAISVW --all --dynamic --file-header --notes --syms --wide --version-info
  operands: file...
  reads: [-d /usr/bin/app]
  not_reads: [--debug-dump=follow-links a]

ldconfig:
  options: -p --print-cache
  needs: -p --print-cache
  reads: [-p]
  not_reads: ['', -v]

getfattr:
  options: -dhR -emn= --dump --absolute-names --only-values
  operands: file...
  reads: [-d /srv]
  not_reads: [--unknown]
