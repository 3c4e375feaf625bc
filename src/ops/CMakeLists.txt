sshgate_library(ops sshgate_gate sshgate_remote sshgate_ssh
                sshgate_transfer sshgate_edit $<TARGET_NAME_IF_EXISTS:sshgate_tunnel>)
sshgate_list_families(sshgate_ops . _ops.cpp handler_families.inc)
