sshgate_tests(edit sshgate_edit)
