# Container engines and clusters. Options that choose another endpoint or load other credentials
# are left out, and so is whatever prints a container's environment.

docker podman nerdctl:
  values:
    # A Go template that names only fields with no secret in them, and never `.` or `$` alone.
    safe-fields:
      is:
        - '[^{}]*(\{\{([ (),|-]|'
        - '\.(State|NetworkSettings|Mounts|Name|Id|ID|Image|Created|RestartCount|LogPath|Driver'
        - '|Platform|RepoTags|RepoDigests|Size|Architecture|Os|IPAddress|Gateway|MacAddress|Aliases'
        - '|Source|Destination|Type|Mode|RW|HostPort|HostIp|Status|ExitCode|Output|Start|End'
        - '|HostConfig\.(RestartPolicy|Memory\w*|NanoCpus|Cpu\w+|PortBindings|Binds|NetworkMode'
        - '|Privileged|LogConfig\.Type|Ulimits|PidsLimit|ReadonlyRootfs|CapAdd|CapDrop)'
        - '|Config\.(Image|User|Hostname|Labels|ExposedPorts|WorkingDir|Volumes|Healthcheck|Cmd'
        - '|Entrypoint))(\.\w+)*'
        - '|json|range|end|if|else|index|len|eq|ne|not|and|or|join|println|printf|print|:='
        - '|\$[a-z]\w*(\.(IPAddress|Gateway|HostPort))?|\d+|"([^"{}\\]|\\[nt])*"'
        - ')+\}\}[^{}]*)+'
      why_not: may show the container's environment
  options: -v --help
  needs: -v --help
  commands:
    version info: &formatted {options: -f= --format=}
    ps: &ps
      options: -alqs -fn= --all --latest --quiet --size --filter= --format= --last= --no-trunc --pod
    images: &images
      options: -aq -f= --all --quiet --digests --filter= --format= --no-trunc
      operands: text
    logs: &logs
      options: -ft -n= --follow --timestamps --tail= --since= --until= --details
      operands: text...
    inspect: &inspect
      options: -s -f=safe-fields --format=safe-fields --type= --size
      why_not: shows the container's environment; choose other fields with --format
      needs: -f --format
      operands: text...
    stats: &stats {options: -a --all --no-stream --no-trunc --format=, operands: text...}
    events: &events {options: -f= --filter= --format= --since= --until=}
    history: &history {options: -Hq --human --quiet, operands: text}
    top diff: text  # Further words after top would go to ps.
    port: text text
    container:
      commands: {ls list ps: *ps, logs: *logs, inspect: *inspect, stats: *stats, top diff: text,
        port: text text}
    image:
      commands: {ls list: *images, inspect: *inspect, history: *history}
    volume network:
      commands:
        ls list: &list {options: -q -f= --quiet --filter= --format= --no-trunc}
        inspect: {options: -f= --format= --verbose, operands: text...}
    system:
      commands: {df: {options: --verbose --format=}, info: *formatted, events: *events}
    buildx: {commands: {ls version: none}}
    context: {commands: {ls list show: *list}}
    node service stack pod plugin:
      commands:
        ls list ps services: {options: -q -f= --filter= --format= --no-trunc, operands: text...}
        logs: *logs
    compose:
      leading: -p= -f=file --project-name= --file=file --project-directory=name --profile= --ansi=
        --env-file=file
      commands:
        version: {options: --short}
        ps ls images top port:
          options: -aq --all --quiet --services --status= --filter= --format= --no-trunc --index=
          operands: text...
        logs:
          options: -ft -n= --follow --timestamps --tail= --since= --until= --no-color --index=
            --no-log-prefix
          operands: text...
        stats: *stats
        config:
          options: -q --quiet --services --volumes --images --profiles
          why_not: shows the services' environments
          needs: -q --quiet --services --volumes --images --profiles
  reads:
    - ps -a --format '{{.Names}}'
    - logs --tail 50 --since 10m web
    - image ls --filter dangling=true
    - system df -v
    - compose -f prod.yml -p app logs -f web
    - compose config --services
    - inspect -f '{{.State.Status}} {{ .RestartCount }}' app
    - inspect --format='{{json .State.Health}}' app
    - inspect -f '{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}' app
    - inspect -f '{{index .Config.Labels "a.b"}}' app
  not_reads:
    - rm app
    - run alpine
    - system prune
    - -H ssh://other ps
    - top app axe
    - compose up -d
    - compose config
    - compose config -q -o out
    - inspect app
    - inspect -f json app
    - inspect -f '{{json .}}' app
    - inspect -f '{{.Config}}' app
    - inspect -f '{{.State}}{{.Config.Env}}' app
    - inspect -f '{{range .Mounts}}{{$}}{{end}}' app
    - inspect -f '{{json}}{{index . "Config"}}' app

docker-compose podman-compose:
  same_as: docker compose
  reads: [ps, logs --tail=50 web]
  not_reads: [down, config]

crictl:
  commands:
    ps pods images stats version:
      options: -aq --all --quiet --name= --state= --pod= --namespace= --no-trunc
    logs: {options: -ft --tail= --since= --timestamps, operands: text}
  reads: [ps -a]
  not_reads: [inspect a, rm a]

kubectl oc:
  values:
    resource: {never: (?i)secret|token, why_not: may show secrets}
    output: {never: -file|^templatefile, why_not: reads another file}
  options: -n= --namespace= --context= --request-timeout= --help
  commands:
    get:
      options: -Aw -lL= -o=output --all-namespaces --output=output --selector= --field-selector=
        --sort-by= --show-labels --show-kind --no-headers --label-columns= --watch
        --ignore-not-found --chunk-size=
      operands: resource...
    describe:
      options: -A -l= --all-namespaces --selector= --show-events[=]
      operands: resource...
    logs:
      options: -fp -cl= --container= --selector= --follow --previous --tail= --since= --since-time=
        --timestamps --all-containers[=] --prefix --limit-bytes= --max-log-requests=
      operands: text...
    top:
      commands:
        pod pods po node nodes no:
          options: -A -l= --all-namespaces --containers --selector= --sort-by= --no-headers --sum
          operands: text
    events: {options: -Aw -o=output --all-namespaces --for= --types= --watch}
    rollout:
      commands:
        status history: {options: '-w --watch[=] --timeout= --revision=', operands: text...}
    version cluster-info api-versions api-resources:
      options: -o=output --output=output --client[=] --short --namespaced[=] --api-group= --verbs=
    explain: {options: --recursive --api-version=, operands: text}
    auth:
      commands:
        can-i whoami: {options: -Aq --list --all-namespaces --as=, operands: text...}
    config:
      commands:
        current-context get-contexts get-clusters: {options: -o=output --no-headers, operands: text}
  reads: [get pods -A -o wide, '-n app get deploy,svc', logs deploy/web --tail=100, top pods,
    describe node a, rollout status deploy/web, config current-context]
  not_reads: [get secret db, 'get pods,secrets', get pod/a Secret/b, get secrets.v1, get $kind,
    get --raw /api, get -f a.yaml, get pods -o go-template-file=/etc/shadow, delete pod a,
    rollout restart deploy/a, config view --raw, --kubeconfig=x get pods, cluster-info dump]

helm:
  options: -n= --namespace= --kube-context=
  commands:
    version: {options: --short}
    list ls: {options: -aAq -fo= --all --all-namespaces --short --failed --pending --output=}
    history hist: {options: -o= --max= --output=, operands: text}
    status: text
    repo: {commands: {list ls: none}}
  reads: [list -A, status web -n app]
  not_reads: [get values web, status web -o json, upgrade web ., uninstall web]

virsh:
  commands:
    list net-list pool-list: {options: --all --name --inactive}
    dominfo domstate domblklist domiflist domifaddr nodeinfo version: text
  reads: [list --all]
  not_reads: [destroy a, "'list; destroy a'"]
