sshgate_tests(ssh_login sshgate_ssh)
