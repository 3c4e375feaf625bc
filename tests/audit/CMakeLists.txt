sshgate_tests(audit sshgate_audit)
