sshgate_tests(tunnel sshgate_tunnel)
