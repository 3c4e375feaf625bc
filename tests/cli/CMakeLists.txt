sshgate_tests(cli sshgate_cli)
