sshgate_tests(remote sshgate_remote)
