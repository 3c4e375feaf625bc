sshgate_tests(vault sshgate_vault)
