sshgate_library(remote sshgate_base $<TARGET_NAME_IF_EXISTS:sshgate_ssh>)
