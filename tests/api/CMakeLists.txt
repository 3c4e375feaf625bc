sshgate_tests(api sshgate_api)
