sshgate_library(yaml sshgate_base PkgConfig::yaml)
