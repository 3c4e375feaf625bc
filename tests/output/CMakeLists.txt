sshgate_tests(output sshgate_output)
