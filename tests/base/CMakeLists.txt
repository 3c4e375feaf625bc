sshgate_tests(base sshgate_base)
