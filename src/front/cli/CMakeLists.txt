sshgate_library(cli sshgate_client)
sshgate_list_families(sshgate_cli local _local.cpp local_families.inc)

add_executable(sshgate main.cpp)
target_link_libraries(sshgate PRIVATE sshgate_cli)
if(SSHGATE_STATIC_FRONT)
  target_link_options(sshgate PRIVATE -static)
endif()
install(TARGETS sshgate)
