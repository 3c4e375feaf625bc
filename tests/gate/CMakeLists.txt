sshgate_tests(gate sshgate_ops)
