sshgate_library(ops sshgate_gate sshgate_remote sshgate_ssh
                $<TARGET_NAME_IF_EXISTS:sshgate_transfer> $<TARGET_NAME_IF_EXISTS:sshgate_tunnel>)
sshgate_list_families(sshgate_ops . _ops.cpp handler_families.inc)
