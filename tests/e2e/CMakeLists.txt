sshgate_add_folders(.)
