sshgate_library(edit sshgate_base sshgate_output PkgConfig::re2)
