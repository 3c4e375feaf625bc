#include "audit/verify.hpp"

#include <fmt/format.h>

namespace sshgate::audit {
namespace {

std::optional<Link> link_of_line(std::string_view line) {
  return line.ends_with('\n') ? read_link(line.substr(0, line.size() - 1)) : std::nullopt;
}

std::string records_from(std::uint64_t first, std::uint64_t last) {
  return first == last ? fmt::format("record {} is", first)
                       : fmt::format("records {} to {} are", first, last);
}

std::optional<Break> break_at(const std::optional<Link>& link, const Head& intact,
                              const Head& head) {
  using enum Break::Kind;
  const std::uint64_t expected = intact.sequence + 1;
  const auto found = [&](Break::Kind kind, std::string_view what) {
    return Break{kind, expected, fmt::format("record {} {}", expected, what)};
  };
  if (!link) return found(edited, "was edited or damaged: it does not match its hash");
  if (link->sequence > expected) {
    return Break{removed, expected, records_from(expected, link->sequence - 1) + " missing"};
  }
  if (link->sequence < expected) {
    return found(reordered,
                 fmt::format("is out of place: its line repeats record {}", link->sequence));
  }
  if (link->previous != intact.hash) {
    const std::uint64_t replaced = std::max<std::uint64_t>(intact.sequence, 1);
    return Break{edited, replaced,
                 fmt::format("record {} was replaced: record {} does not follow from it", replaced,
                             expected)};
  }
  if (link->sequence == head.sequence && link->hash != head.hash) {
    return found(edited, "or one before it was replaced: the head names another");
  }
  if (link->reports_lost_head) {
    return found(head_lost, "says that audit.head was missing, so the log may have been cut there");
  }
  return std::nullopt;
}

}  // namespace

std::string_view name_of(Break::Kind kind) {
  constexpr std::string_view kNames[] = {"edited", "removed", "reordered", "cut", "head_lost"};
  return kNames[static_cast<std::size_t>(kind)];
}

Result<Verification> verify_chain(const os::FileRange& log, const Head& head) {
  Head intact;
  std::optional<Break> found;
  TRY(os::for_each_line(log, kLongestRecord, [&](std::string_view line) {
    const auto link = link_of_line(line);
    if (found) {  // Reading on tells a moved record from a removed one.
      if (!link || link->sequence != found->sequence) return true;
      found->kind = Break::Kind::reordered;
      found->description = fmt::format("record {} was moved to a later line", found->sequence);
      return false;
    }
    found = break_at(link, intact, head);
    if (found) return found->kind == Break::Kind::removed;
    ++intact.sequence;
    intact.hash = link->hash;
    intact.log_bytes += line.size();
    return true;
  }));
  if (!found && intact.sequence < head.sequence) {
    found = Break{Break::Kind::cut, intact.sequence + 1,
                  "the log was cut: " + records_from(intact.sequence + 1, head.sequence) +
                      " missing from its end"};
  }
  return Verification{std::move(intact), std::move(found)};
}

}  // namespace sshgate::audit
