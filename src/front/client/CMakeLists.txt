sshgate_library(client sshgate_api)
sshgate_list_families(sshgate_client errands _errands.cpp errand_families.inc)
