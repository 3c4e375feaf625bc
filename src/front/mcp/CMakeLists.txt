sshgate_library(mcp sshgate_client)
