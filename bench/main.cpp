// Each file suites/NAME.cpp defines `void bench_NAME()` in this namespace, and the build finds it.

#include <algorithm>
#include <cstdio>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace sshgate::bench {
#define SSHGATE_FAMILY(name) void bench_##name();
#include "suite_families.inc"
#undef SSHGATE_FAMILY
}  // namespace sshgate::bench

int main(int argc, char** argv) {
  try {
    const std::map<std::string, void (*)()> suites = {
#define SSHGATE_FAMILY(name) {#name, sshgate::bench::bench_##name},
#include "suite_families.inc"
#undef SSHGATE_FAMILY
    };
    std::vector<std::string> wanted{argv + 1, argv + argc};
    if (argc == 1) {
      for (const auto& [name, suite] : suites) wanted.push_back(name);
    }
    for (const auto& name : wanted) {
      if (!suites.contains(name)) throw std::runtime_error("bench/suites/ has no " + name + ".cpp");
      std::printf("\n### %s\n\n", name.c_str());
      suites.at(name)();
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
