#include "ssh/login/prompt.hpp"

#include <algorithm>
#include <initializer_list>

#include "base/text.hpp"

namespace sshgate::ssh {

PromptKind kind_of_prompt(std::string_view prompt, bool echoed) {
  // The names of the user and the host may hold any word, so they are left out.
  const auto lower = to_lower(prompt);
  std::string words = " ";
  for (const auto word : split(lower, ' ')) {
    const bool is_name = contains(word, "@") || word.ends_with("'s") ||
                         (words.ends_with(" password for ") && word.ends_with(':'));
    if (!is_name) words.append(word) += ' ';
  }
  const auto mentions = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](auto part) { return contains(words, part); });
  };
  if (echoed ||
      !mentions({"password", "passwort", "mot de passe", "contraseña", "senha", "wachtwoord",
                 "hasło", "ароль", "密码", "密碼", "パスワード", "암호"}) ||
      mentions({"one-time", "one time", "otp", "oath", "code", "token", "verif", "factor", "2fa",
                "mfa", "s/key", "einmal", "unique", "动态", "ワンタイム", "дноразов"})) {
    return PromptKind::other;
  }
  return mentions({" new ", "current", " old ", "retype", " neues ", "nouveau", "nueva", "新"})
             ? PromptKind::password_change
             : PromptKind::password;
}

}  // namespace sshgate::ssh
