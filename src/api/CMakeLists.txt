sshgate_library(api sshgate_base)
sshgate_list_families(sshgate_api operations .cpp operation_families.inc)
target_compile_definitions(sshgate_api PRIVATE SSHGATE_VERSION="${PROJECT_VERSION}")
