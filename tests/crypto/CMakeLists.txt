sshgate_tests(crypto sshgate_crypto)
