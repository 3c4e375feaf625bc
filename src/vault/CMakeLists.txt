sshgate_library(vault sshgate_base PkgConfig::sodium)
