# shellcheck shell=bash
# For a script that, as root, runs lines as other users and checks them. It goes on after a failure.

checks=0
failures=0
output=

section() { echo "# $1"; }

failed() {
  printf 'FAILED: %s\n' "$1"
  failures=$((failures + 1))
}

# expect STATUS USER LINE [PATTERN]: runs the line in a login shell. Sets output and BASH_REMATCH.
expect() {
  local status=0
  checks=$((checks + 1))
  output=$(timeout 60 runuser --login --shell /bin/bash "$2" -c "set -o pipefail; $3" </dev/null 2>&1) ||
    status=$?
  [[ $output =~ ${4:-^} && $status == "$1" ]] ||
    failed "$2\$ $3"$'\n'"expected exit $1${4:+ and /$4/}, got exit $status:"$'\n'"$output"
}

# in_terminal USER LINE
in_terminal() { expect 0 "$1" "tmux new-session -d -x 120 -y 40 ${2@Q}'; sleep 60'"; }

# on_screen USER PATTERN [REPLY]: waits for it in that user's terminal, and then types the reply.
on_screen() {
  expect 0 "$1" "for _ in {1..100}; do tmux capture-pane -p | grep -E ${2@Q} && exit; sleep 0.1; done
    tmux capture-pane -p; false"
  [[ -z ${3:-} ]] || expect 0 "$1" "tmux send-keys ${3@Q} Enter"
}

close_terminal() { expect 0 "$1" 'tmux kill-server'; }

conclude() {
  echo "$checks checks, $failures failed."
  ((failures == 0))
}
