if(SSHGATE_FUZZ)
  add_executable(policy_fuzzer policy_fuzzer.cpp)
  target_link_libraries(policy_fuzzer PRIVATE sshgate_policy)
  target_link_options(policy_fuzzer PRIVATE -fsanitize=fuzzer)

  add_executable(sftp_fuzzer sftp_fuzzer.cpp)
  target_link_libraries(sftp_fuzzer PRIVATE sshgate_transfer)
  target_link_options(sftp_fuzzer PRIVATE -fsanitize=fuzzer)
endif()
