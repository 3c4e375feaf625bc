sshgate_e2e_tests(login)
