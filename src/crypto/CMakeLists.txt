sshgate_library(crypto sshgate_base OpenSSL::Crypto PkgConfig::sodium)
