# Package managers.

apt:
  options: -aq --installed --upgradable --upgradeable --all-versions --manual-installed --names-only
    --full
  commands:
    list show search policy depends rdepends showsrc: text...
  reads: [list --upgradable, show nginx, list --installed php*]
  not_reads: [update, install htop, list -o Dir=/tmp, list -c conf]

apt-get:
  options: -qsuVy --simulate --dry-run --just-print --no-install-recommends
  commands:
    upgrade dist-upgrade full-upgrade install remove purge autoremove:
      needs: -s --simulate --dry-run --just-print
      operands: package...
  values:
    # After -s, apt takes one of these words as that option's value.
    package: {is: '[a-z][\w.+:=~-]*', never: (?i)^(no|false|off|without|disable)$}
  reads: [-s upgrade, install --dry-run htop]
  not_reads: [upgrade, -s update, -s clean, -s --no-simulate upgrade, upgrade -s no]

apt-cache:
  options: -afinq --names-only --installed --full --recurse --important
  commands:
    policy show showpkg showsrc search depends rdepends madison pkgnames stats unmet: text...
  reads: [policy nginx]
  not_reads: [gencaches, policy -p out]

apt-mark:
  commands: {showhold showmanual showauto showinstall: text...}
  reads: [showhold]
  not_reads: [hold nginx]

dpkg:
  options: -cClILpsSV --list --listfiles --status --search --print-avail --verify --audit --info
    --contents --get-selections --print-architecture --print-foreign-architectures
    --compare-versions --no-pager
  forms:
    - {needs: -c -I --contents --info, operands: file text...}
    - needs: -C -l -L -p -s -S -V --list --listfiles --status --search --print-avail --verify
        --audit --get-selections --print-architecture --print-foreign-architectures
        --compare-versions
      operands: text...
  reads: [-l, -S /usr/sbin/sshd, --get-selections, -l linux-image*]
  not_reads: [-i a.deb, -P nginx, --configure -a, -l --pre-invoke=x, -l --log=out]

dpkg-query:
  tolerates: anything
  options: -lLpsSW -f= --list --listfiles --status --search --show --showformat= --no-pager
  operands: text...
  reads: ["-W -f='${Package}' libc6", -S $(which x)]
  not_reads: [--unknown]

update-alternatives alternatives:
  options: --display= --list --query= --get-selections
  needs: --display --list --query --get-selections
  operands: text
  reads: [--display java]
  not_reads: [--set java /opt/java, --config java]

rpm:
  values:
    # rpm expands macros in these, and %(...) runs a command.
    package: {never: '%|://|\.spec$', globs: true}
    format: {never: '%(\(|\[|\{(lua|expand|load))|:expand'}
  options: -acdfilqRv --query --all --file --info --list --configfiles --docfiles --requires
    --provides --whatprovides --whatrequires --changelog --last --scripts --qf=format
    --queryformat=format
  needs: -q --query
  operands: package...
  reads: [-qa --last, -qf /usr/sbin/httpd, -qi nginx, "-q --qf '%{VERSION}' nginx"]
  not_reads: [-i a.rpm, -e nginx, -qa --pipe sh, "--eval '%(id)'", "-q '%(id)'", -Va]

dnf yum:
  options: -Cqv --cacheonly --quiet --installed --available --updates --upgrades --all --enabled
    --security --showduplicates
  commands:
    list info search provides whatprovides repolist repoinfo deplist: text...
    check-update updateinfo: {needs: -C --cacheonly, operands: text...}
    history: {operands: none, commands: {list info: text...}}
    module group: {commands: {list info: text...}}
  reads: [list installed, -C check-update, history info 3]
  not_reads: [-y upgrade, history undo 3, list --setopt=a=b, clean all]

zypper:
  commands:
    search se info if repos lr list-updates lu list-patches lp packages pa:
      options: -dis --installed-only --details
      operands: text...
  reads: [lu, se -i nginx]
  not_reads: [install nginx, refresh]

apk:
  options: -aeILRrsuvW --installed --upgradable --who-owns
  commands:
    info list search policy version stats: text...
  reads: [info -v, list --installed]
  not_reads: [add curl, update, info -U]

pacman:
  options: -Qdeiklmoqstu
  needs: -Q
  operands: text...
  reads: [-Qi nginx]
  not_reads: [-Syu, -R nginx]

snap:
  commands:
    list services version changes connections: {options: --all, operands: text...}
    logs: {options: -n=, operands: text...}
  reads: [list]
  not_reads: [install a, refresh, get a]

flatpak:
  commands: {list remotes: {options: --app --runtime}}
  reads: [list]
  not_reads: [run a]

pip pip3:
  options: -V --disable-pip-version-check --no-color
  needs: -V
  commands:
    list freeze check: {options: -elv --user --local --editable --format= --all}
    show: {options: -fv --files --verbose, operands: text...}
  reads: [list --format=freeze, show requests, -V]
  not_reads: [install requests, config list, list --log out, list --python prog]

npm:
  options: -v
  needs: -v
  commands:
    ls list ll la root prefix why explain:
      options: -agl --all --global --json --long --parseable --depth= --omit= --prod --production
      operands: text...
  reads: [ls -g --depth=0, -v]
  not_reads: [install, run build, config list, exec a, version patch]

gem:
  options: -v
  needs: -v
  commands: {list: {options: -al --local, operands: text...}}
  reads: [list]
  not_reads: [install rake]
