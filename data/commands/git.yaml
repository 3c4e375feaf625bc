# A repository's own configuration and hooks are trusted, as is what has been committed to it.

git:
  values:
    setting:
      is: (?i)(user|core|branch|init|pull|push|safe|color|merge|fetch)\.\S+|remote\.[\w-]+\.(url|fetch)
      never: (?i)command|askpass|proxy|password|token
      why_not: may hold a credential
    format: {never: '%G|%\(signature', why_not: runs gpg}
    compared:  # Outside a repository, diff compares any two directories.
      like: git-tree
      file_if:
        - '^(HEAD|main|master|v\d[\d.]*|[0-9a-f]{7,40}|origin/[\w-]+)([~^]\d*)*$'
        - '|\w\.(conf|ya?ml|json|md|txt|py|rb|go|ts|php|sh)$'
  leading: -P -C=directory --no-pager --no-optional-locks
  refuse:
    --output: writes a file
    --ext-diff --textconv --show-signature --exec-path --config-env: runs a program
  commands:
    version:
    status:
      options: -bsvz -u[=] --short --branch --long --porcelain[=] --untracked-files[=] --ignored[=]
        --show-stash --ahead-behind --no-renames
      operands: name...
    log show whatchanged rev-list: &history
      options: &history-options >-
        -0123456789abciEFgmpPRsuwWz -n= -GS=any -BCMU[=] -e --oneline --graph --all --branches[=]
        --tags[=] --remotes[=] --decorate[=] --no-decorate --pretty[=format] --format=format
        --abbrev[=] --abbrev-commit --date= --relative-date --max-count= --skip= --since= --after=
        --until= --before= --author= --committer= --grep=any --all-match --invert-grep
        --regexp-ignore-case --merges --no-merges --first-parent --reverse --topo-order --date-order
        --follow --left-right --cherry-pick --cherry --count --not --no-walk --parents --source
        --simplify-by-decoration --full-history --summary --numbered --email --patch --no-patch
        --stat[=] --numstat --shortstat --dirstat[=] --compact-summary --name-only --name-status
        --raw --unified[=] --diff-filter= --color[=] --no-color --word-diff[=] --color-words
        --ignore-all-space --ignore-space-change --ignore-blank-lines --find-renames[=] --no-renames
        --no-ext-diff --no-textconv --check --quiet --exit-code --cached --staged --merge-base
        --no-commit-id --minimal --patience --histogram --relative[=] -r
      operands: git-file...
    shortlog: {options: [*history-options, -n], operands: text...}
    diff diff-tree diff-index diff-files:
      options: *history-options
      operands: compared...
    blame annotate:
      options: -bceflnpstwCM -L= --porcelain --line-porcelain --date= --show-email --since=
      operands: git-file...
    grep:
      options: -cEFhHiIlLnoPqvw -ABCm= --cached --count --ignore-case --line-number --name-only
        --files-with-matches
      operands: text git-file...
    cat-file: {options: -epst, operands: git-file...}
    branch:
      options: -airv --all --remotes --verbose --list --show-current --contains --no-contains
        --merged --no-merged --points-at= --sort= --format=format --color[=] --no-color --no-column
      forms: &listing
        - {needs: -l --list --contains --no-contains --merged --no-merged, operands: text...}
        - none
    tag:
      options: -il -n[=] --list --contains --no-contains --merged --no-merged --points-at= --sort=
        --format=format
      forms: *listing
    remote:
      options: -v --verbose
      operands: none
      commands:
        get-url: {options: --all --push, operands: text}
        show: {options: -n, forms: [{needs: -n, operands: text...}, none]}
    stash: {commands: {list show: *history}}
    reflog: {options: *history-options, operands: none, commands: {show HEAD: *history}}
    worktree: {commands: {list: {options: -v --porcelain}}}
    submodule: {commands: {status: {options: --recursive --cached, operands: name...}}}
    config:
      options: --get --get-all --global --local --system --show-origin --bool
      operands: setting
    rev-parse:
      options: -q --short[=] --abbrev-ref[=] --verify --quiet --show-toplevel --show-prefix
        --git-dir --absolute-git-dir --git-common-dir --is-inside-work-tree --is-bare-repository
        --is-shallow-repository --symbolic-full-name
      operands: text...
    describe:
      options: --tags --always --all --long --dirty[=] --abbrev[=] --exact-match --contains --match=
      operands: text...
    ls-files:
      options: -cdimostuvz --cached --deleted --modified --others --ignored --stage
        --exclude-standard --error-unmatch --directory --eol
      operands: name...
    ls-tree: {options: -dlrtz --name-only --long --full-tree, operands: text...}
    show-ref for-each-ref:
      options: -d --heads --tags --head --verify --count= --sort= --format=format
      operands: text...
    symbolic-ref: {options: -q --short, operands: text}
    merge-base name-rev cherry check-ignore:
      options: -v --all --is-ancestor --name-only --tags
      operands: text...
    count-objects: {options: -vH}
  reads: [status -sb, -C /srv/app log --oneline -n 10, log -5 --stat -- src, diff --cached,
    show --stat HEAD, 'blame -L 10,30 a.py', branch -avv, branch --contains HEAD, tag -l v1*,
    shortlog -sn,
    remote -v, stash list, reflog -10, rev-parse --short HEAD, config --get user.name, --version]
  not_reads: [pull, reset --hard, branch new, branch --del old, branch -D old, tag v1, stash,
    remote add a b, remote show origin, reflog expire --all, config user.name a, config --list,
    config credential.helper, -c core.pager=x log, log --output=out, diff --ext-diff, grep -O x,
    symbolic-ref HEAD refs/heads/a, --git-dir=/tmp/a log, log $x, stash -- list, branch -l new]
