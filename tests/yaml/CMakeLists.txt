sshgate_tests(yaml sshgate_yaml)
