sshgate_library(policy sshgate_base sshgate_yaml PkgConfig::re2)
