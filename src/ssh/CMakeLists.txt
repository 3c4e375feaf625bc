sshgate_library(ssh sshgate_base sshgate_crypto PkgConfig::libssh)
