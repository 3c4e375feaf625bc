#include "output/redaction.hpp"

#include "output/redactor.hpp"
#include "output/secrets/finder.hpp"

namespace sshgate::output {

Redaction::Redaction() {
  static const auto kBuiltIn =
      std::make_shared<const SecretFinder>(SecretFinder::Patterns{}, std::vector<std::string>{});
  finder_ = kBuiltIn;
}

Result<Redaction> Redaction::with(const std::vector<std::string>& patterns,
                                  const std::vector<std::string>& secrets) {
  Redaction redaction;
  if (patterns.empty() && secrets.empty()) return redaction;
  auto compiled = TRY(SecretFinder::compile(patterns));
  redaction.finder_ = std::make_shared<const SecretFinder>(std::move(compiled), secrets);
  return redaction;
}

std::string Redaction::mask(std::string_view text, std::size_t* count) const {
  Redactor redactor{*this};
  std::string masked;
  redactor.feed(text, masked);
  redactor.finish(masked);
  if (count != nullptr) *count += redactor.count();
  return masked;
}

std::string Redaction::mask_command(std::string_view command) const {
  ScanState state;
  std::string masked;
  std::size_t at = 0;
  for (const Span span : finder_->find(command, state, TextKind::command)) {
    masked.append(command.substr(at, span.begin - at)).append(kRedacted);
    at = span.end;
  }
  return masked.append(command.substr(at));
}

}  // namespace sshgate::output
