sshgate_library(daemon sshgate_ops)

add_executable(sshgated main.cpp)
target_link_libraries(sshgated PRIVATE sshgate_daemon)
install(TARGETS sshgated)
