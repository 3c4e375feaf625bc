sshgate_tests(harness)
