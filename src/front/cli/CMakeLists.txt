sshgate_library(cli sshgate_client sshgate_mcp)
sshgate_list_families(sshgate_cli local _local.cpp local_families.inc)

add_executable(sshgate main.cpp)
target_link_libraries(sshgate PRIVATE sshgate_cli)
if(SSHGATE_STATIC_FRONT)
  target_link_options(sshgate PRIVATE -static)
endif()
install(TARGETS sshgate)

add_custom_command(TARGET sshgate POST_BUILD
                   COMMAND sshgate manual man --home . > "${PROJECT_BINARY_DIR}/sshgate.1")
install(FILES "${PROJECT_BINARY_DIR}/sshgate.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
