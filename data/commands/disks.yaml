# Disks, volumes and file systems.

df:
  style: gnu
  tolerates: anything
  options: -ahHiklmPT -Btx= --all --block-size= --human-readable --si --inodes --local --output[=]
    --portability --total --type= --print-type --exclude-type= --no-sync
  operands: name...
  reads: [-hT -x tmpfs, --output=pcent /, $dir]
  not_reads: [--unknown]

lsblk:
  tolerates: anything
  options: -abdDfiJlmnOpPrsStz -eIox= --all --bytes --nodeps --fs --json --list --noheadings
    --output= --paths --pairs --raw --scsi --topology --discard --exclude= --perms -AM --tree[=]
    --noempty --include= --merge --output-all --ascii --inverse --sort= --width=
  operands: name...
  reads: [-f /dev/sda, '-o NAME,SIZE']
  not_reads: [--unknown]

blkid:
  options: -lp -LostU= --label= --uuid= --output= --match-tag= -i --match-token= --list-one --probe
    --info
  operands: name...
  reads: ['', -s UUID -o value /dev/sda1]
  not_reads: [-g, -c out]

findmnt:
  options: -AbDfJlmnPrRsuvx -oOSt= -MT=name --df --fstab --json --list --noheadings --output= --raw
    --real --source= --submounts --target=name --mountpoint=name --types= --verify --verbose -aceikU
    --all --ascii --bytes --evaluate --first-only --invert --kernel --mtab --options= --pairs
    --pseudo --tree --uniq --notruncate
  operands: name...
  reads: ['-t ext4,xfs', -no SOURCE /, --verify]
  not_reads: [-F /etc/shadow]

mount:
  options: -lv -t= --types=
  reads: ['', -t nfs]
  not_reads: [-a, /dev/sdb1 /mnt, '-o remount,ro /', /data]

mountpoint:
  tolerates: anything
  options: -dqx
  operands: name...
  reads: [-q /data]
  not_reads: [--unknown]

swapon:
  options: -s --summary --show[=] --noheadings --bytes --raw
  reads: [--show, -s]
  not_reads: [-a, /swapfile]

losetup:
  options: -alJn --all --list --json
  reads: [-a]
  not_reads: [-D, /dev/loop0 disk.img]

fdisk sfdisk:
  options: -l --list --bytes
  needs: -l --list
  operands: name...
  reads: [-l, -l /dev/sda]
  not_reads: [/dev/sda]

parted:
  options: -lms --list --script --machine
  needs: -l --list
  commands:
    '*':
      commands: {print p: {commands: {free all: none}, operands: none}}
  reads: [-l, -s /dev/sda print free]
  not_reads: [/dev/sda, /dev/sda print rm 1, /dev/sda mklabel gpt]

blockdev:
  options: --getsize64 --getsz --getss --getbsz --getro --getra --report
  operands: name...
  reads: [--getsize64 /dev/sda]
  not_reads: [--setro /dev/sda]

pvs vgs lvs pvdisplay vgdisplay lvdisplay:
  options: -amv -oO= --all --options= --units= --noheadings --nosuffix --segments --separator=
    --reportformat=
  operands: text...
  reads: ['', -o +devices vg0]
  not_reads: [--config x]

mdadm:
  options: -DEQsv --detail --examine --query --scan --verbose --brief
  needs: -D -E -Q --detail --examine --query
  operands: name...
  reads: [--detail /dev/md0]
  not_reads: [--stop /dev/md0, /dev/md0 --fail /dev/sda]

smartctl:
  options: -aAcHix -d= -l=log --all --attributes --health --info --xall --scan --json --device=
  values: {log: error|selftest|xerror|xselftest|devstat}
  operands: name
  reads: [-H /dev/sda, -l error /dev/sda]
  not_reads: [-t long /dev/sda, -s off /dev/sda, '-l scterc,70,70 /dev/sda']

nvme:
  commands:
    list list-subsys smart-log id-ctrl id-ns error-log: name
  reads: [list, smart-log /dev/nvme0]
  not_reads: [format /dev/nvme0n1]

tune2fs:
  options: -l
  needs: -l
  operands: name
  reads: [-l /dev/sda1]
  not_reads: [-m 1 /dev/sda1]

dumpe2fs xfs_info:
  options: -h
  operands: name
  reads: [/dev/sda1]
  not_reads: [--unknown]

zpool:
  commands:
    status list iostat get: {options: -HLpPvx -o=, operands: text...}
  reads: [status -x]
  not_reads: [destroy tank, status -c script]

zfs:
  commands:
    list get: {options: -Hpr -dosSt=, operands: text...}
  reads: [list -t snapshot]
  not_reads: [destroy tank/a]

btrfs:
  commands:
    filesystem fi: {commands: {show df usage du: {options: -hsT, operands: name...}}}
    subvolume sub: {commands: {list show: name}}
    device dev: {commands: {stats usage: name}}
    scrub balance: {commands: {status: name}}
  reads: [filesystem usage /, device stats /]
  not_reads: [device stats -z /, subvolume delete /a]

quota repquota:
  options: -agsuv
  operands: text...
  reads: [-s]
  not_reads: [--unknown]

exportfs:
  options: -sv
  reads: [-v]
  not_reads: [-ra]

nfsstat:
  options: -34clmnrs
  reads: [-m]
  not_reads: [--unknown]

showmount:
  values: {here: 'localhost|127\.0\.0\.1'}
  options: -ade --all --exports --no-headers
  operands: here
  reads: [-e localhost]
  not_reads: [-e example.com]
