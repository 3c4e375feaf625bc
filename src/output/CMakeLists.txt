sshgate_library(output sshgate_base sshgate_crypto PkgConfig::re2)
