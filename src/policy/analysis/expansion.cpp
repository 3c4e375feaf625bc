#include "policy/analysis/expansion.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace sshgate::policy {
namespace {

constexpr char32_t kEmptyQuotesAtom = 0x200;
constexpr char32_t kFirstUseAtom = 0x201;

// Unquoted brackets, until the word is complete and it is known whether they pair up.
constexpr char kOpenBracket = '\x0e';
constexpr char kCloseBracket = '\x0f';

// A set of characters becomes kAnyByte. Where its end is in doubt, a run follows to the last ].
std::string with_brackets_settled(std::string_view pattern) {
  std::string settled;
  std::size_t name_end = 0;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    const char c = pattern[at];
    if (c != kOpenBracket) {
      settled += c == kCloseBracket ? ']' : c;
      continue;
    }
    if (name_end <= at) name_end = pattern.find('/', at);
    const std::string_view rest = pattern.substr(at, name_end - at);
    const std::size_t close = rest.find(kCloseBracket);
    if (close == std::string_view::npos) {
      std::ranges::replace_copy(rest, std::back_inserter(settled), kOpenBracket, '[');
      at += rest.size() - 1;
      continue;
    }
    const bool is_plain = close > (rest[1] == '!' || rest[1] == '^' ? 2U : 1U) &&
                          rest.find(kOpenBracket, 1) > close &&
                          !has_wildcard(rest.substr(0, close));
    settled += rest.substr(1, close - 1) == "0-9" ? kDigits : kAnyByte;
    if (!is_plain) settled += kAnyRun;
    at += is_plain ? close : rest.rfind(kCloseBracket);
  }
  return settled;
}

class FieldBuilder {
 public:
  explicit FieldBuilder(std::vector<Field>& fields) : fields_(fields) {}

  void add_quoted(std::string_view pattern, std::string_view written) {
    field_.pattern += pattern;
    field_.written += written;
    started_ = true;
  }

  void add_unquoted(char c) {
    started_ = true;
    field_.written += c == kDigits ? 'N' : c;
    field_.many = field_.many || c == kDigits;
    has_brackets_ = has_brackets_ || c == '[' || c == ']';
    has_glob_ = has_glob_ || c == '*' || c == '?' || c == '[';
    switch (c) {
      case '*':
        if (!field_.pattern.ends_with(kAnyRun)) field_.pattern += kAnyRun;
        break;
      case '?':
        field_.pattern += kAnyByte;
        break;
      case '[':
        field_.pattern += kOpenBracket;
        break;
      case ']':
        field_.pattern += kCloseBracket;
        break;
      default:
        field_.pattern += c;
    }
  }

  // An unquoted expansion. `alone`: nothing else is in the word.
  void add_split(std::string_view pattern, std::string_view source, bool many, bool alone) {
    if (!has_wildcard(pattern) && !many && !contains(pattern, "\\")) {
      for (const char c : pattern) {
        if (c == ' ' || c == '\t' || c == '\n') {
          finish();
        } else {
          add_unquoted(c);
        }
      }
      return;
    }
    if (pattern.empty()) return;
    // Of several words only the first gets what stands before them, and the last what follows.
    const bool is_lost = pattern.find_first_of(" \t\n*?[\\") != std::string_view::npos ||
                         (many && !alone && pattern != std::string{kDigits});
    add_quoted(is_lost ? std::string{kAnything} : pattern, source);
    field_.many =
        field_.many || many || is_lost || pattern.find(kAnything) != std::string_view::npos;
    field_.is_split = field_.is_split || stands_for_file_names(pattern);
  }

  void mark_split() { field_.is_split = true; }

  void finish() {
    if (!started_) return;
    const bool is_unknown = field_.is_unknown();
    const bool is_url =
        field_.pattern.starts_with("http://") || field_.pattern.starts_with("https://");
    if (has_brackets_) field_.pattern = with_brackets_settled(field_.pattern);
    if (is_unknown && !field_.is_unknown()) field_.pattern += kAnything;
    if (has_glob_ && is_url && !contains(field_.written, "$") && !contains(field_.written, "`") &&
        !field_.many) {
      field_.pattern = field_.written;  // No directory is named `http:`, so it matches nothing.
    }
    field_.many = field_.many || (has_glob_ && !field_.is_literal());
    if (field_.is_literal()) field_.written = field_.pattern;
    fields_.push_back(std::exchange(field_, {}));
    started_ = has_brackets_ = has_glob_ = false;
  }

 private:
  std::vector<Field>& fields_;
  Field field_;
  bool started_ = false;
  bool has_brackets_ = false;
  bool has_glob_ = false;
};

}  // namespace

Expansion::Expansion(std::span<const shell::Word> words, const Resolve& resolve, Budget& budget)
    : budget_(budget) {
  words_.reserve(words.size());
  for (const shell::Word& word : words) add_word(word, resolve);
  limit_choices();
}

void Expansion::add_word(const shell::Word& word, const Resolve& resolve) {
  Atoms atoms;
  for (const shell::Piece& piece : word.pieces) {
    if (piece.kind == shell::Piece::Kind::text) {
      if (piece.text.empty()) atoms += kEmptyQuotesAtom;
      for (const char c : piece.text) {
        atoms +=
            static_cast<char32_t>((piece.quoted ? kQuotedAtom : 0) + static_cast<unsigned char>(c));
      }
      continue;
    }
    const bool is_plain = piece.kind == shell::Piece::Kind::variable && piece.operation.empty();
    const std::size_t choice =
        is_plain ? variables_.try_emplace(piece.text, choices_.size()).first->second
                 : choices_.size();
    if (choice == choices_.size()) choices_.push_back({.value = resolve(piece)});
    atoms += static_cast<char32_t>(kFirstUseAtom + uses_.size());
    uses_.push_back({.choice = choice, .piece = &piece});
  }
  words_.push_back(std::move(atoms));
}

void Expansion::limit_choices() {
  std::size_t combinations = 1;
  for (Choice& choice : choices_) {
    const std::size_t count = choice.value.patterns.size() + (choice.value.may_be_empty ? 1 : 0);
    if (count == 0 || combinations * count > 2 * kMaxAlternatives) {
      choice.value = Value::unknown();
    } else {
      combinations *= count;
    }
  }
}

bool Expansion::pick_next() {
  for (Choice& choice : choices_) {
    if (++choice.picked < choice.value.patterns.size() + (choice.value.may_be_empty ? 1 : 0)) {
      return !budget_.is_spent();
    }
    choice.picked = 0;
  }
  return false;
}

std::string_view Expansion::picked(const Use& use) const {
  const Choice& choice = choices_[use.choice];
  if (choice.picked >= choice.value.patterns.size()) return {};
  budget_.spend(choice.value.patterns[choice.picked].size());
  return choice.value.patterns[choice.picked];
}

std::vector<Reading> Expansion::readings() {
  const bool has_braces = std::ranges::any_of(words_, may_have_braces);
  std::vector<Atoms> expanded;
  for (std::size_t index = 0; has_braces && index < words_.size() && !budget_.is_spent(); ++index) {
    const Atoms& word = words_[index];
    auto made = may_have_braces(word) ? expand_braces(word) : std::vector<Atoms>{word};
    // Braces come first in bash, so that $a{b,c} reads the variables ab and ac.
    for (std::size_t at = 0; made && may_have_braces(word) && at + 1 < word.size(); ++at) {
      if (word[at] < kFirstUseAtom ||
          !contains("{,}", std::string(1, static_cast<char>(word[at + 1]))))
        continue;
      const shell::Piece& piece = *uses_[word[at] - kFirstUseAtom].piece;
      if (!piece.quoted && piece.source.ends_with(piece.text)) made.reset();
    }
    has_irregular_braces_ = has_irregular_braces_ || !made;
    for (Atoms& one : std::move(made).value_or(std::vector<Atoms>{word})) {
      budget_.spend(one.size());
      expanded.push_back(std::move(one));
    }
  }
  std::vector<Reading> readings;
  do {
    readings.push_back(reading_of(has_braces ? expanded : words_));
    if (has_braces) {  // dash leaves them alone.
      readings.push_back(reading_of(words_));
      readings.back().aside = true;
    }
  } while (pick_next());
  return readings;
}

Reading Expansion::reading_of(const std::vector<Atoms>& words) {
  Reading reading;
  reading.fields.reserve(words.size());
  for (const Atoms& word : words) {
    budget_.spend(word.size() + 1);
    if (!budget_.is_spent()) split_word(word, reading.fields);
  }
  reading.aside = std::ranges::any_of(
      choices_, [](const Choice& choice) { return choice.picked >= choice.value.patterns.size(); });
  return reading;
}

void Expansion::split_word(const Atoms& word, std::vector<Field>& fields) const {
  FieldBuilder builder{fields};
  for (const char32_t atom : word) {
    const char c = static_cast<char>(atom);
    if (atom < kQuotedAtom) {
      builder.add_unquoted(c);
    } else if (atom < kFirstUseAtom) {
      const std::string_view text{&c, atom == kEmptyQuotesAtom ? 0U : 1U};
      builder.add_quoted(text, text);
    } else if (!budget_.is_spent()) {
      const Use& use = uses_[atom - kFirstUseAtom];
      const std::string_view pattern = picked(use);
      const bool many = choices_[use.choice].value.many;
      if (choices_[use.choice].value.is_split) builder.mark_split();
      if (use.piece->quoted && use.piece->text != "@") {
        builder.add_quoted(pattern, has_wildcard(pattern) ? use.piece->source : pattern);
      } else {
        builder.add_split(pattern, use.piece->source, many, word.size() == 1);
      }
    }
  }
  builder.finish();
}

Value Expansion::value() {
  const Atoms& word = words_.front();
  if (word.size() == 1 && word.front() >= kFirstUseAtom) return choices_.front().value;
  Value value;
  do {
    std::string pattern;
    for (const char32_t atom : word) {
      if (atom < kEmptyQuotesAtom) pattern += static_cast<char>(atom);
      if (atom < kFirstUseAtom || budget_.is_spent()) continue;
      const Use& use = uses_[atom - kFirstUseAtom];
      const Value& part = choices_[use.choice].value;
      pattern += part.many && !part.is_number() ? std::string{kAnything} : picked(use);
      value.many = value.many || part.many;
      value.is_split = value.is_split || part.is_split;
    }
    budget_.spend(word.size());
    value.add(pattern);
  } while (pick_next());
  return value;
}

}  // namespace sshgate::policy
