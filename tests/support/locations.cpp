#include "support/locations.hpp"

namespace sshgate::test {

std::string source_path(const std::string& relative) { return SOURCE_DIR "/" + relative; }

std::string program_path(const std::string& name) { return BINARY_DIR "/bin/" + name; }

}  // namespace sshgate::test
