// Judging alone, in this process.

#include "policy/policy.hpp"

#include <chrono>

#include <fmt/core.h>

#include "base/os/file.hpp"
#include "base/text.hpp"
#include "bench/report.hpp"
#include "policy/shell/parse.hpp"
#include "support/locations.hpp"
#include "support/results.hpp"

namespace sshgate::bench {
namespace {

std::vector<std::string> labelled_lines() {
  const std::string text =
      test::must(os::read_file(test::source_path("tests/policy/lines/labelled.jsonl"), 1U << 20U));
  std::vector<std::string> lines;
  for (const std::string_view line : split(trim(text), '\n'))
    lines.push_back(text_at(test::must(parse_json_object(line)), "command"));
  return lines;
}

double microseconds_to_judge(const policy::Policy& policy, std::string text) {
  const policy::Command command{.text = std::move(text)};
  const auto start = Clock::now();
  if (policy.judge({}, command).parts.empty()) throw std::runtime_error("a judgement has no parts");
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

// Each line is judged once, so nothing is warm that would not be in use.
double median_over_lines(const std::string& yaml) {
  const policy::Policy policy = test::must(policy::Policy::parse(yaml, "policy.yaml"));
  std::vector<double> samples;
  for (std::string& line : labelled_lines())
    samples.push_back(microseconds_to_judge(policy, std::move(line)));
  return median(std::move(samples));
}

std::string policy_with_rules(int count) {
  std::string yaml = "mode: ask\nrules:\n";
  for (int number = 0; number < count; ++number) {
    const std::string pattern = number % 2 == 0
                                    ? fmt::format("^systemctl (restart|reload) app{}$", number)
                                    : fmt::format(R"(\brm\s.*/srv/site{}\b)", number);
    yaml += fmt::format("  - {{match: {{cmd_regex: '{}'}}, action: {}}}\n", pattern,
                        number % 2 == 0 ? "allow" : "deny");
  }
  return yaml;
}

double milliseconds_for_script(const policy::Policy& policy, std::size_t bytes) {
  std::string script;
  for (int number = 0; script.size() < bytes; ++number) {
    script += fmt::format(
        "f=/var/log/app{0}.log; if [ -f \"$f\" ]; then grep -c ERROR \"$f\" > /tmp/n{0}; fi\n",
        number);
  }
  return median({microseconds_to_judge(policy, script), microseconds_to_judge(policy, script),
                 microseconds_to_judge(policy, script)}) /
         1000;
}

}  // namespace

void bench_policy() {
  const policy::Policy policy = test::must(policy::Policy::parse("mode: ask", "policy.yaml"));
  print_figure_heading();
  print_figure("Judging a line, median of the labelled lines", median_over_lines("mode: ask"), "µs",
               50);
  print_figure("The same with 1,000 rules", median_over_lines(policy_with_rules(1000)), "µs", 1000);
  const double tenth = milliseconds_for_script(policy, (1U << 20U) / 10);
  const double whole = milliseconds_for_script(policy, 1U << 20U);
  print_figure(fmt::format("A 1 MiB script ({:.0f} ms), against a tenth of it", whole),
               whole / tenth, "times", 15);
  print_figure("Refusing text past the size limit",
               microseconds_to_judge(policy, std::string(policy::shell::kMaxTextBytes + 1, 'a')),
               "µs", 1000);
  std::string nested;
  for (int level = 0; level < 1000; ++level) nested += "echo $(";
  print_figure("Refusing text past the nesting limit", microseconds_to_judge(policy, nested), "µs",
               1000);
}

}  // namespace sshgate::bench
