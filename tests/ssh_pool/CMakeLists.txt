sshgate_tests(ssh_pool sshgate_ssh)
