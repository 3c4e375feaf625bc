// The built-in shapes of secrets. Each begins with a literal, which is what makes scanning cheap.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sshgate::output {

struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// A value this long is masked with no closer look. That also keeps scanning linear: the next
// sighting is past it, instead of inside it and reading it again.
inline constexpr std::size_t kSurelySecretBytes = 256;

enum class TextKind { output, command };

// Where a shape's literal was found. No shape looks past the line that it is on.
struct Sighting {
  std::string_view text;
  std::size_t begin = 0;
  std::size_t end = 0;
  TextKind kind = TextKind::output;
};

// What follows a token's prefix.
struct TokenBody {
  std::size_t shortest = 0;
  bool (*accepts)(char) = nullptr;
};

struct Shape {
  enum class Kind { token, secret_name, password_name, private_key, program };
  std::string literal;
  Kind kind = Kind::token;
  TokenBody body;
};

[[nodiscard]] const std::vector<Shape>& built_in_shapes();

// The secret that the sighting leads to, if any. Private keys and programs have their own headers.
[[nodiscard]] std::optional<Span> secret_at(const Shape& shape, const Sighting& seen);

// scheme://user:password@host. Found from the "@", which logs hold far less often than "://".
void find_url_passwords(std::string_view text, std::vector<Span>& spans);

// Where a password would begin if `word` is such a URL that has not reached its "@" yet.
[[nodiscard]] std::optional<std::size_t> url_password_start(std::string_view word);

}  // namespace sshgate::output
