// Only verdicts are checked here: none of these commands is run.
#include "policy/guards/guards.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "policy/catalogue/example.hpp"

namespace sshgate::policy {
namespace {

std::string guard_of(std::string_view line, std::string_view directory = "/srv/app") {
  const auto trip = guard_for_command(example_words(line), directory);
  return trip ? std::string{trip->name} : "";
}

TEST(Guards, NameWhatRuinsAHost) {
  struct Case {
    std::string name;
    Verdict verdict;
    std::vector<std::string_view> lines;
  };
  const Case cases[] = {
      {"wipe-root",
       Verdict::deny,
       {"rm -rf /", "rm / -fR", "rm --rec /*", "rm -r -- //", "rm -rf /tmp/..", "rm -rf /./usr/",
        "rm -rf cache /*", "rm -rf /e?c", "rm -rf /[a-z]*", "rm -rf /*/*", "rm -rf ../..",
        "rm -f /usr/bin/*", "rm -rf /home", "rm -rf /var/lib", "mv /etc /tmp/etc", "find / -delete",
        "find -L /usr -type f -exec rm -f {} +", "find / -name '*' -delete",
        "rsync -a --delete empty/ /"}},
      {"wipe-home",
       Verdict::deny,
       {"rm -rf ~", "rm -rf ~/*", "rm -rf $HOME", "rm -rf ${HOME}/", "rm -rf $HOME/*",
        "rm -r ~deploy", "rm -rf /home/deploy", "rm -rf /root"}},
      {"wipe-docker",
       Verdict::deny,
       {"docker rm -f $'(docker ps -aq)'", "docker volume rm $'(docker volume ls -q)'",
        "docker -H x container rm $'(docker container ls -a -q)'", "docker volume prune -f",
        "docker rmi $'(docker images -q)'", "docker system prune -af --volumes", "podman rm -a",
        "docker system prune -af", "podman system reset", "rm -rf /var/lib/docker/*"}},
      {"disk-write",
       Verdict::deny,
       {"dd if=/dev/zero of=/dev/sda", "dd of=/dev/$disk", "cp a.iso /dev/sdb", "tee /dev/vg0/db",
        "shred -n 1 /dev/nvme0n1", "dd of=/dev/disk/by-id/x"}},
      {"format-disk",
       Verdict::deny,
       {"mkfs.ext4 /dev/sda1", "mkfs -t xfs /dev/md0", "mkswap /dev/sda2", "wipefs -a /dev/sd?",
        "blkdiscard /dev/sda", "fdisk /dev/sda", "parted -s /dev/sda mklabel gpt print",
        "sgdisk -Z /dev/sda", "cryptsetup luksFormat /dev/sdb", "zpool destroy tank"}},
      {"system-file",
       Verdict::deny,
       {"rm /etc/passwd", "tee -a /etc/sudoers", "cp x /etc/shadow", "sed -i 1d /etc/passwd",
        "rm /boot/vmlinuz-*"}},
      {"system-permissions",
       Verdict::deny,
       {"chmod -R 777 /", "chmod 000 -R /*", "chown -hR web /", "chgrp --recursive web /etc"}},
      {"firewall-flush",
       Verdict::deny,
       {"iptables -F", "iptables -t nat --flush", "nft flush ruleset", "ufw --force reset"}},
      {"kill-all", Verdict::deny, {"kill -9 -1", "kill -s KILL -- -1", "killall5"}},
      {"stop-service",
       Verdict::ask,
       {"systemctl stop docker", "systemctl disable --now app ssh.service", "service sshd stop",
        "pkill -9 sshd", "ufw disable", "docker stop $'(docker ps -q)'", "kill 1"}},
      {"reboot", Verdict::ask, {"reboot", "shutdown -h now", "init 6", "systemctl -i poweroff"}},
  };
  for (const auto& [name, verdict, lines] : cases) {
    EXPECT_THAT(guard_names(), testing::Contains(name));
    for (const auto line : lines) {
      const auto trip = guard_for_command(example_words(line), "/srv/app").value_or(TrippedGuard{});
      EXPECT_EQ(trip.name, name) << line;
      EXPECT_EQ(trip.verdict, verdict) << line;
    }
  }
}

TEST(Guards, LeaveOrdinaryWorkAlone) {
  for (const auto* line : {"rm -rf /srv/app/cache",
                           "rm -rf *",
                           "rm -rf /tmp/*",
                           "rm -rf ~/build",
                           "rm -rf '/*'",
                           "rm -rf /*.log",
                           "rm -rf /home/*/.cache",
                           "rm -rf $dir",
                           "rm -rf /var/$name",
                           "rm -rf /var/lib/apt/lists/*",
                           "rm -f /etc/*.bak",
                           "rm",
                           "mv app.conf /etc",
                           "mv -t /etc app.conf",
                           "cp /etc/passwd /tmp/",
                           "cp /dev/null app.log",
                           "find / -name core -delete",
                           "find /var -mtime +30 -exec rm {} +",
                           "find /",
                           "rsync -a --delete site /srv",
                           "dd if=/dev/sda of=/dev/null",
                           "mkswap /swapfile",
                           "mkfs.ext4 disk.img",
                           "fdisk -l /dev/sda",
                           "parted /dev/sda print",
                           "wipefs /dev/sda",
                           "sed -n 1p /etc/passwd",
                           "chmod 755 /",
                           "chown -R deploy /home/deploy",
                           "docker rm -f old",
                           "docker rm $'(docker ps -aq -f status=exited)'",
                           "docker system prune -f",
                           "docker image prune -a",
                           "docker ps -a",
                           "iptables -L",
                           "iptables -F f2b-sshd",
                           "kill -1 4242",
                           "kill -0 1",
                           "systemctl stop app",
                           "systemctl restart docker",
                           "systemctl status ssh",
                           "shutdown -c",
                           "grep reboot /var/log/syslog"}) {
    EXPECT_EQ(guard_of(line), "") << line;
  }
}

TEST(Guards, FollowTheWorkingDirectory) {
  EXPECT_EQ(guard_of("rm -rf *", "/"), "wipe-root");
  EXPECT_EQ(guard_of("rm -rf ./*", "~"), "wipe-home");
  EXPECT_EQ(guard_of("find -delete", "/etc"), "wipe-root");
  EXPECT_EQ(guard_of("rm -rf *", ""), "");
  EXPECT_EQ(guard_for_write({.text = "sda"}, "/dev")->name, "disk-write");
  EXPECT_FALSE(guard_for_write({.text = "null"}, "/dev"));
}

TEST(Effects, AreSaidInPlainWords) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"rm -rf /srv/app/cache", "deletes /srv/app/cache"},
      {"systemctl --no-block restart nginx", "restarts nginx"},
      {"mv -f a b /srv", "moves a b to /srv"},
      {"chown -R web /srv/a /srv/b", "gives /srv/a /srv/b to web"},
      {"tee -a log", "appends to log"},
      {"docker compose up -d", "starts or recreates the services"},
      {"kubectl -n app delete pod web-0", "deletes pod web-0 from the cluster"},
      {"rm 1 2 3 4 5 6 7 8 9 10", "deletes 1 2 3 4 5 6 7 8 and 2 more"},
      {"frobnicate --now", "runs frobnicate"},
  };
  for (const auto& [line, effect] : cases) EXPECT_EQ(describe_effect(example_words(line)), effect);
}

}  // namespace
}  // namespace sshgate::policy
