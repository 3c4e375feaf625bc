sshgate_tests(mcp sshgate_mcp)
