sshgate_library(policy sshgate_base sshgate_yaml PkgConfig::re2)
include(catalogue/commands.cmake)
