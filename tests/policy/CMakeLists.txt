sshgate_tests(policy sshgate_policy)
